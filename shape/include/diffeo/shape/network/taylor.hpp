/// @file
/// A number that carries its first and second derivatives in two variables u and v. A curve or
/// surface written with it needs no derivatives by hand: each operation applies the chain rule,
///
///     g(x)_u = g' x_u,    g(x)_uv = g' x_uv + g'' x_u x_v.
///
///     const auto saddle = [](Taylor u, Taylor v) { return std::array{u, v, u * u - v * v}; };
#pragma once

#include <cmath>

#include "diffeo/core/elementary.hpp"

namespace diffeo::shape {

struct Taylor {
  double value = 0;
  double u = 0, v = 0;
  double uu = 0, uv = 0, vv = 0;

  /// A constant, or a variable such as Taylor(0.3, 1, 0) for u = 0.3.
  Taylor(double number = 0, double d_u = 0, double d_v = 0) : value(number), u(d_u), v(d_v) {}

  /// g(x) for any function g, given g, g' and g'' at x.value.
  Taylor chain(double g, double slope, double bend) const {
    Taylor y(g, slope * u, slope * v);
    y.uu = slope * uu + bend * u * u;
    y.uv = slope * uv + bend * u * v;
    y.vv = slope * vv + bend * v * v;
    return y;
  }

  friend Taylor operator+(const Taylor& a, const Taylor& b) {
    Taylor y(a.value + b.value, a.u + b.u, a.v + b.v);
    y.uu = a.uu + b.uu;
    y.uv = a.uv + b.uv;
    y.vv = a.vv + b.vv;
    return y;
  }
  friend Taylor operator*(const Taylor& a, const Taylor& b) {
    Taylor y(a.value * b.value, a.u * b.value + a.value * b.u, a.v * b.value + a.value * b.v);
    y.uu = a.uu * b.value + 2 * a.u * b.u + a.value * b.uu;
    y.uv = a.uv * b.value + a.u * b.v + a.v * b.u + a.value * b.uv;
    y.vv = a.vv * b.value + 2 * a.v * b.v + a.value * b.vv;
    return y;
  }
  friend Taylor operator-(const Taylor& x) { return x.chain(-x.value, -1, 0); }
  friend Taylor operator-(const Taylor& a, const Taylor& b) { return a + -b; }
  friend Taylor operator/(const Taylor& a, const Taylor& b) {
    const double r = 1 / b.value;
    return a * b.chain(r, -r * r, 2 * r * r * r);
  }

  friend Taylor sin(const Taylor& x) {
    const auto [s, c] = sin_cos(x.value);
    return x.chain(s, c, -s);
  }
  friend Taylor cos(const Taylor& x) {
    const auto [s, c] = sin_cos(x.value);
    return x.chain(c, -s, -c);
  }
  friend Taylor exp(const Taylor& x) {
    const double e = std::exp(x.value);
    return x.chain(e, e, e);
  }
  friend Taylor log(const Taylor& x) {
    return x.chain(std::log(x.value), 1 / x.value, -1 / (x.value * x.value));
  }
  friend Taylor tanh(const Taylor& x) {
    const double t = std::tanh(x.value);
    return x.chain(t, 1 - t * t, -2 * t * (1 - t * t));
  }
  friend Taylor sqrt(const Taylor& x) {
    const double r = std::sqrt(x.value);
    return x.chain(r, 0.5 / r, -0.25 / (r * x.value));
  }

 private:
  /// Inline and without branches, so that the work of neighbouring points overlaps. With the C
  /// library's functions, most of the time of a loss goes into these two.
  static packed::SinCos<double> sin_cos(double angle) {
    const Pack<double> quarter_turn = {0, 0.5};
    const Pack<double> sines = packed::sin_cos_pi(angle * std::numbers::inv_pi + quarter_turn).sin;
    return {sines[0], sines[1]};
  }
};

}  // namespace diffeo::shape
