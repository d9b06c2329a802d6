/// @file
/// The elementary functions of our hot loops, on whole registers and accurate to a few units in
/// the last place. Eigen 3.4 computes most of them one number at a time.
///
/// Each reduces its argument to a short interval and sums a Taylor series there:
///
///     exp x = 2^n exp r,  x = n log 2 + r        sin(pi x) = (-1)^n sin(pi r),  x = n + r
///
///     packed::transform(x, y, n, [](Pack<float> v) { return packed::tanh(v); });
#pragma once

#include <array>
#include <bit>
#include <limits>
#include <numbers>
#include <type_traits>
#include <utility>

#include "diffeo/core/partial_pack.hpp"

namespace diffeo::packed {

/// The type of a Pack's lanes.
template <class P>
using Lane = std::remove_cvref_t<decltype(std::declval<P>()[0])>;

/// A NaN stays a NaN.
template <class P>
P clamp(P x, Lane<P> low, Lane<P> high) {
  x = x < low ? splat(low) : x;
  return x > high ? splat(high) : x;
}

namespace detail {

template <class P>
constexpr bool kIsFloat = sizeof(Lane<P>) == 4;
template <class P>
constexpr int kMantissaBits = std::numeric_limits<Lane<P>>::digits - 1;
/// Integer lanes of the same width.
template <class P>
using Integers = decltype(P{} < P{});

/// 1/first!, 1/(first + step)!, and so on.
template <class S, int kTerms>
constexpr std::array<S, kTerms> inverse_factorials(int first, int step) {
  std::array<S, kTerms> terms{};
  for (int i = 0; i < kTerms; ++i) {
    double factorial = 1;
    for (int k = 2; k <= first + i * step; ++k) factorial *= k;
    terms[i] = static_cast<S>(1 / factorial);
  }
  return terms;
}

/// c[0] + c[1] x + c[2] x^2 + ..., by Horner's rule.
template <class P, std::size_t kTerms>
[[gnu::always_inline]] inline P polynomial(P x, const std::array<Lane<P>, kTerms>& c) {
  P sum = splat(c[kTerms - 1]);
#pragma GCC unroll 20
  for (std::size_t i = 2; i <= kTerms; ++i) sum = sum * x + c[kTerms - i];
  return sum;
}

/// The integers nearest to x, as numbers and as integers modulo 4096. Adding a large constant
/// rounds the fraction away, and leaves the integer in the low bits.
template <class P>
std::pair<P, Integers<P>> nearest_integer(P x) {
  const P large = splat(static_cast<Lane<P>>(3ULL << (kMantissaBits<P> - 1)));
  const P shifted = x + large;
  return {shifted - large, std::bit_cast<Integers<P>>(shifted) & 0xfff};
}

template <class P>
P power_of_two(Integers<P> n) {
  constexpr int bias = std::numeric_limits<Lane<P>>::max_exponent - 1;
  return std::bit_cast<P>(((n + bias) & (2 * bias + 1)) << kMantissaBits<P>);
}

/// n and exp(r) - 1, where x = n log 2 + r.
template <class P>
[[gnu::always_inline]] inline std::pair<Integers<P>, P> reduce_exponential(P x) {
  using S = Lane<P>;
  constexpr int terms = kIsFloat<P> ? 7 : 13;
  static constexpr auto series = inverse_factorials<S, terms>(1, 1);
  // log 2 in two parts, the first so short that its product with n is exact.
  constexpr S log2_high = 0.693145751953125;
  constexpr S log2_low = static_cast<S>(1.42860682030941723212e-6);
  const auto [n, n_bits] = nearest_integer(x * std::numbers::log2e_v<S>);
  const P r = (x - n * log2_high) - n * log2_low;
  return {n_bits, r * polynomial(r, series)};
}

}  // namespace detail

/// Results too small for a normal number are 0, which also keeps slow subnormals out.
template <class P>
[[gnu::always_inline]] inline P exp(P x) {
  using S = Lane<P>;
  constexpr S lowest = detail::kIsFloat<P> ? -86 : -707;
  constexpr S overflow = detail::kIsFloat<P> ? 89 : 710;
  const auto [n, rest] = detail::reduce_exponential(clamp(x, lowest, overflow));
  // 2^(n - 1) is a finite number even where 2^n is not.
  return x < lowest ? P{} : (2 * rest + 2) * detail::power_of_two<P>(n - 1);
}

/// tanh x = e / (e + 2) with e = exp(2x) - 1, which does not cancel near 0.
template <class P>
[[gnu::always_inline]] inline P tanh(P x) {
  const auto [n, rest] = detail::reduce_exponential(2 * clamp(x, -20, 20));
  const P scale = detail::power_of_two<P>(n);
  const P e = scale * rest + (scale - 1);
  return e / (e + 2);
}

/// 1 / (1 + exp(-x)).
template <class P>
[[gnu::always_inline]] inline P sigmoid(P x) {
  return 1 / (1 + exp(-x));
}

/// log(1 + exp x) = max(x, 0) + 2 atanh(u / (2 + u)) with u = exp(-|x|).
template <class P>
[[gnu::always_inline]] inline P softplus(P x) {
  static constexpr auto series = [] {
    std::array<Lane<P>, detail::kIsFloat<P> ? 8 : 17> terms{};
    for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = Lane<P>{2} / (2 * i + 1);
    return terms;
  }();
  const P u = exp(x > 0 ? -x : x);
  const P s = u / (2 + u);
  return (x > 0 ? x : P{}) + s * detail::polynomial(s * s, series);
}

template <class P>
struct SinCos {
  P sin;
  P cos;
};

/// sin(pi x) and cos(pi x), for |x| below a million. The sine of an integer is exactly 0.
template <class P>
[[gnu::always_inline]] inline SinCos<P> sin_cos_pi(P x) {
  using S = Lane<P>;
  constexpr int terms = detail::kIsFloat<P> ? 7 : 11;
  static constexpr auto odd = detail::inverse_factorials<S, terms>(1, 2);
  static constexpr auto even = detail::inverse_factorials<S, terms>(0, 2);
  const auto [n, n_bits] = detail::nearest_integer(x);
  const P angle = (x - n) * std::numbers::pi_v<S>;
  const P sign = (n_bits & 1) != 0 ? splat<S>(-1) : splat<S>(1);
  return {sign * angle * detail::polynomial(-angle * angle, odd),
          sign * detail::polynomial(-angle * angle, even)};
}

/// out[i] = f(in[i]) for i < count, where f maps a Pack to a Pack. `out` may be `in`.
template <class S, class F>
void transform(const S* in, S* out, Index count, F f) {
  for (Index i = 0; i < count; i += kLanes<S>) {
    store_up_to(out + i, count - i, f(load_up_to(in + i, count - i)));
  }
}

}  // namespace diffeo::packed
