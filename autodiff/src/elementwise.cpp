#include <cmath>

#include "diffeo/autodiff/operations.hpp"
#include "diffeo/core/elementary.hpp"
#include "instantiate.hpp"

namespace diffeo::autodiff {
namespace {

/// Records y = value(x) on each entry, with dy/dx = slope(x, y). Both work on Packs.
template <class S, class Value, class Slope>
Var<S> each_entry(const char* name, Var<S> x, Value value, Slope slope) {
  MatrixMap<S> result = x.tape().arena().template matrix<S>(x.rows(), x.cols());
  packed::transform(x.value().data(), result.data(), x.size(), value);
  return x.tape().record_in_place(name, {x}, result, [x, slope](auto y, auto y_bar) {
    auto [x_bar, add] = x.adjoint_target();
    const S* const in = x.value().data();
    for (Index i = 0; i < y.size(); i += kLanes<S>) {
      const auto at = [i, left = y.size() - i](const S* from) {
        return load_up_to(from + i, left);
      };
      const Pack<S> share = at(y_bar.data()) * slope(at(in), at(y.data()));
      store_up_to(x_bar.data() + i, y.size() - i, add ? at(x_bar.data()) + share : share);
    }
  });
}

/// f on one number at a time.
template <class P, class F>
P each_lane(P v, F f) {
  for (Index k = 0; k < kLanes<packed::Lane<P>>; ++k) v[k] = f(v[k]);
  return v;
}

/// With `wide`, for angles that packed::sin_cos cannot reduce.
template <class S>
packed::SinCos<Pack<S>> sin_cos_of(Pack<S> v, bool wide) {
  if (!wide) return packed::sin_cos(v);
  return {each_lane(v, [](S a) { return std::sin(a); }),
          each_lane(v, [](S a) { return std::cos(a); })};
}

template <class S>
bool has_wide_angles(Var<S> x) {
  return x.size() > 0 && !(x.value().cwiseAbs().template maxCoeff<Eigen::PropagateNaN>() <=
                           packed::kLargestAngle<S>);
}

bool is_small_whole(double exponent) {
  return std::abs(exponent) <= 8 && exponent == std::trunc(exponent);
}

/// v^exponent. A small whole power is a few products.
template <class S>
Pack<S> power_of(Pack<S> v, S exponent) {
  if (!is_small_whole(exponent)) {
    return each_lane(v, [exponent](S a) { return std::pow(a, exponent); });
  }
  const Pack<S> factor = exponent < 0 ? 1 / v : v;
  Pack<S> power = splat<S>(1);
  for (int k = static_cast<int>(std::abs(exponent)); k > 0; --k) power *= factor;
  return power;
}

}  // namespace

template <class S>
Var<S> exp(Var<S> x) {
  return each_entry(
      "exp", x, [](Pack<S> v) { return packed::exp(v); }, [](Pack<S>, Pack<S> y) { return y; });
}

template <class S>
Var<S> log(Var<S> x) {
  return each_entry(
      "log", x, [](Pack<S> v) { return packed::log(v); }, [](Pack<S> v, Pack<S>) { return 1 / v; });
}

template <class S>
Var<S> log1p(Var<S> x) {
  return each_entry(
      "log1p", x, [](Pack<S> v) { return packed::log1p(v); },
      [](Pack<S> v, Pack<S>) { return 1 / (1 + v); });
}

template <class S>
Var<S> sqrt(Var<S> x) {
  return each_entry(
      "sqrt", x, [](Pack<S> v) { return each_lane(v, [](S a) { return std::sqrt(a); }); },
      [](Pack<S>, Pack<S> y) { return 1 / (2 * y); });
}

template <class S>
Var<S> square(Var<S> x) {
  return each_entry(
      "square", x, [](Pack<S> v) { return v * v; }, [](Pack<S> v, Pack<S>) { return 2 * v; });
}

template <class S>
Var<S> reciprocal(Var<S> x) {
  return each_entry(
      "reciprocal", x, [](Pack<S> v) { return 1 / v; }, [](Pack<S>, Pack<S> y) { return -y * y; });
}

template <class S>
Var<S> pow(Var<S> x, ScalarOf<Var<S>> exponent) {
  const auto slope = [exponent](Pack<S> v, Pack<S> y) {
    if (exponent == 0) return Pack<S>{};
    if (is_small_whole(exponent)) return exponent * power_of(v, exponent - 1);
    // y / v saves a second power, unless y has lost its digits.
    for (Index k = 0; k < kLanes<S>; ++k) {
      y[k] = std::isnormal(y[k]) ? y[k] / v[k] : std::pow(v[k], exponent - 1);
    }
    return exponent * y;
  };
  return each_entry(
      "pow", x, [exponent](Pack<S> v) { return power_of(v, exponent); }, slope);
}

template <class S>
Var<S> sin(Var<S> x) {
  const bool wide = has_wide_angles(x);
  return each_entry(
      "sin", x, [wide](Pack<S> v) { return sin_cos_of<S>(v, wide).sin; },
      [wide](Pack<S> v, Pack<S>) { return sin_cos_of<S>(v, wide).cos; });
}

template <class S>
Var<S> cos(Var<S> x) {
  const bool wide = has_wide_angles(x);
  return each_entry(
      "cos", x, [wide](Pack<S> v) { return sin_cos_of<S>(v, wide).cos; },
      [wide](Pack<S> v, Pack<S>) { return -sin_cos_of<S>(v, wide).sin; });
}

template <class S>
Var<S> tanh(Var<S> x) {
  return each_entry(
      "tanh", x, [](Pack<S> v) { return packed::tanh(v); },
      [](Pack<S>, Pack<S> y) { return 1 - y * y; });
}

template <class S>
Var<S> sigmoid(Var<S> x) {
  return each_entry(
      "sigmoid", x, [](Pack<S> v) { return packed::sigmoid(v); },
      [](Pack<S>, Pack<S> y) { return y * (1 - y); });
}

template <class S>
Var<S> softplus(Var<S> x) {
  return each_entry(
      "softplus", x, [](Pack<S> v) { return packed::softplus(v); },
      [](Pack<S>, Pack<S> y) { return -packed::expm1(-y); });
}

template <class S>
Var<S> abs(Var<S> x) {
  return each_entry(
      "abs", x, [](Pack<S> v) { return v > 0 ? v : 0 - v; },
      [](Pack<S> v, Pack<S>) { return v > 0 ? splat<S>(1) : (v < 0 ? splat<S>(-1) : Pack<S>{}); });
}

template <class S>
Var<S> clamp(Var<S> x, ScalarOf<Var<S>> low, ScalarOf<Var<S>> high) {
  return each_entry(
      "clamp", x, [low, high](Pack<S> v) { return packed::clamp(v, low, high); },
      [low, high](Pack<S> v, Pack<S>) { return low < v && v < high ? splat<S>(1) : Pack<S>{}; });
}

DIFFEO_INSTANTIATE(DIFFEO_ELEMENTWISE, Var)

}  // namespace diffeo::autodiff
