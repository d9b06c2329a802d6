/// @file
/// The elementary functions of our hot loops, on whole registers and accurate to a few units in
/// the last place. Eigen 3.4 computes most of them one number at a time.
///
/// Each reduces its argument to a short interval and sums a Taylor series there:
///
///     exp x = 2^n exp r,  x = n log 2 + r        sin(pi x) = (-1)^n sin(pi r),  x = n + r
///     log x = n log 2 + 2 atanh((m - 1) / (m + 1)),  x = 2^n m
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

// log 2 in two parts, the first so short that its product with an exponent is exact.
constexpr double kLog2High = 0.693145751953125;
constexpr double kLog2Low = 1.42860682030941723212e-6;

/// n and exp(r) - 1, where x = n log 2 + r.
template <class P>
[[gnu::always_inline]] inline std::pair<Integers<P>, P> reduce_exponential(P x) {
  using S = Lane<P>;
  constexpr int terms = kIsFloat<P> ? 7 : 13;
  static constexpr auto series = inverse_factorials<S, terms>(1, 1);
  const auto [n, n_bits] = nearest_integer(x * std::numbers::log2e_v<S>);
  const P r = (x - n * S{kLog2High}) - n * static_cast<S>(kLog2Low);
  return {n_bits, r * polynomial(r, series)};
}

/// 2 atanh s = 2 (s + s^3 / 3 + ...).
template <int kTerms, class P>
[[gnu::always_inline]] inline P twice_atanh(P s) {
  static constexpr auto series = [] {
    std::array<Lane<P>, kTerms> terms{};
    for (int i = 0; i < kTerms; ++i) terms[i] = Lane<P>{2} / (2 * i + 1);
    return terms;
  }();
  return s * polynomial(s * s, series);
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

/// exp(x) - 1 for x up to 80, which does not cancel near 0.
template <class P>
[[gnu::always_inline]] inline P expm1(P x) {
  const auto [n, rest] = detail::reduce_exponential(clamp(x, -80, 80));
  const P scale = detail::power_of_two<P>(n);
  return scale * rest + (scale - 1);
}

/// tanh x = e / (e + 2) with e = exp(2x) - 1.
template <class P>
[[gnu::always_inline]] inline P tanh(P x) {
  const P e = expm1(2 * x);
  return e / (e + 2);
}

template <class P>
[[gnu::always_inline]] inline P log(P x) {
  using S = Lane<P>;
  using Limits = std::numeric_limits<S>;
  using Bits = detail::Integers<P>;
  constexpr int mantissa = detail::kMantissaBits<P>;
  const Bits subnormal = x < Limits::min();
  const Bits bits =
      std::bit_cast<Bits>(subnormal ? x / Limits::epsilon() : x) & ~std::bit_cast<Bits>(-P{});
  // Counting from the bits of sqrt(1/2) gives the n that leaves m between that and sqrt 2.
  const Bits above = bits - std::bit_cast<Bits>(splat(std::numbers::sqrt2_v<S> / 2));
  const Bits exponent = above >> mantissa;
  const P m = std::bit_cast<P>(bits - (exponent << mantissa));
  const P n = __builtin_convertvector(exponent - (subnormal & mantissa), P);
  constexpr int terms = detail::kIsFloat<P> ? 5 : 10;
  const P y = n * S{detail::kLog2High} + (n * static_cast<S>(detail::kLog2Low) +
                                          detail::twice_atanh<terms>((m - 1) / (m + 1)));
  const P at_the_edge = x == 0 ? splat(-Limits::infinity()) : splat(Limits::quiet_NaN());
  return x > 0 ? (x <= Limits::max() ? y : x) : at_the_edge;
}

/// log(1 + x), with a correction for what rounding took from the sum.
template <class P>
[[gnu::always_inline]] inline P log1p(P x) {
  const P sum = 1 + x;
  const P lost = x - (sum - 1);
  return log(sum) + ((lost < 0 || lost > 0) ? lost / sum : P{});
}

/// 1 / (1 + exp(-x)).
template <class P>
[[gnu::always_inline]] inline P sigmoid(P x) {
  return 1 / (1 + exp(-x));
}

/// log(1 + exp x) = max(x, 0) + 2 atanh(u / (2 + u)) with u = exp(-|x|).
template <class P>
[[gnu::always_inline]] inline P softplus(P x) {
  constexpr int terms = detail::kIsFloat<P> ? 8 : 17;
  const P u = exp(x > 0 ? -x : x);
  return (x > 0 ? x : P{}) + detail::twice_atanh<terms>(u / (2 + u));
}

template <class P>
struct SinCos {
  P sin;
  P cos;
};

/// The first terms of both Taylor series.
template <int kTerms, class P>
[[gnu::always_inline]] inline SinCos<P> sin_cos_near_zero(P x) {
  static constexpr auto odd = detail::inverse_factorials<Lane<P>, kTerms>(1, 2);
  static constexpr auto even = detail::inverse_factorials<Lane<P>, kTerms>(0, 2);
  return {x * detail::polynomial(-x * x, odd), detail::polynomial(-x * x, even)};
}

/// sin(pi x) and cos(pi x), for |x| below a million. The sine of an integer is exactly 0.
template <class P>
[[gnu::always_inline]] inline SinCos<P> sin_cos_pi(P x) {
  using S = Lane<P>;
  constexpr int terms = detail::kIsFloat<P> ? 7 : 11;
  const auto [n, n_bits] = detail::nearest_integer(x);
  const auto [sine, cosine] = sin_cos_near_zero<terms>((x - n) * std::numbers::pi_v<S>);
  const P sign = (n_bits & 1) != 0 ? splat<S>(-1) : splat<S>(1);
  return {sign * sine, sign * cosine};
}

/// How far sin_cos reaches.
template <class S>
constexpr S kLargestAngle = sizeof(S) == 4 ? 6e3 : 1e6;

/// sin x and cos x from those of r, where x = n pi / 2 + r.
template <class P>
[[gnu::always_inline]] inline SinCos<P> sin_cos(P x) {
  using S = Lane<P>;
  constexpr int terms = detail::kIsFloat<P> ? 5 : 9;
  // pi / 2 in parts so short that their products with n are exact (Cody and Waite, 1980).
  constexpr auto parts =
      detail::kIsFloat<P>
          ? std::array{0x1.92p+0, 0x1.fb4p-12, 0x1.444p-24, 0x1.68c234c4c6629p-39}
          : std::array{0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69, 0x1.b839a252049c1p-104};
  const auto [n, n_bits] = detail::nearest_integer(x * (2 * std::numbers::inv_pi_v<S>));
  P r = x;
  for (const double part : parts) r -= n * static_cast<S>(part);
  const auto [sine, cosine] = sin_cos_near_zero<terms>(r);
  // Each quarter turn maps (sin, cos) to (cos, -sin).
  const P first = (n_bits & 1) != 0 ? cosine : sine;
  const P second = (n_bits & 1) != 0 ? -sine : cosine;
  return {(n_bits & 2) != 0 ? -first : first, (n_bits & 2) != 0 ? -second : second};
}

/// out[i] = f(in[i]) for i < count, where f maps a Pack to a Pack. `out` may be `in`.
template <class S, class F>
void transform(const S* in, S* out, Index count, F f) {
  for (Index i = 0; i < count; i += kLanes<S>) {
    store_up_to(out + i, count - i, f(load_up_to(in + i, count - i)));
  }
}

}  // namespace diffeo::packed
