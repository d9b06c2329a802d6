#include "diffeo/core/elementary.hpp"

#include <cmath>

#include "support/expect.hpp"

namespace diffeo::elementary_test {

/// The worst error on [-reach, reach], in units of epsilon times max(|exact|, floor).
template <class S, class Packed, class Exact>
double worst_error(Packed packed, Exact exact, S reach, long double floor = 0) {
  const Vector<S> x = Vector<S>::LinSpaced(2002, -reach, reach);
  Vector<S> y(x.size());
  packed::transform(x.data(), y.data(), x.size(), packed);
  long double worst = 0;
  for (Index i = 0; i < x.size(); ++i) {
    const long double expected = exact(x[i]);
    const long double error = std::abs(y[i] - expected) / std::max(std::abs(expected), floor);
    if (!(error <= worst)) worst = error;
  }
  return static_cast<double>(worst / std::numeric_limits<S>::epsilon());
}

template <class S>
void check_accuracy(S widest) {
  using P = Pack<S>;
  using Exact = long double;
  constexpr Exact pi = std::numbers::pi_v<Exact>;
  for (const S reach : {S(1e-6), S(3), widest}) {
    EXPECT_LT(worst_error<S>([](P x) { return packed::exp(x); },
                             [](Exact x) { return std::exp(x); }, reach),
              4);
    EXPECT_LT(worst_error<S>([](P x) { return packed::tanh(x); },
                             [](Exact x) { return std::tanh(x); }, reach),
              4);
    EXPECT_LT(worst_error<S>([](P x) { return packed::sigmoid(x); },
                             [](Exact x) { return 1 / (1 + std::exp(-x)); }, reach),
              4);
    EXPECT_LT(worst_error<S>([](P x) { return packed::softplus(x); },
                             [](Exact x) { return std::log1p(std::exp(x)); }, reach),
              4);
    EXPECT_LT(worst_error<S>([](P x) { return packed::expm1(x < 80 ? x : -x); },
                             [](Exact x) { return std::expm1(x < 80 ? x : -x); }, reach),
              4);
    // Through exp, the argument runs over nearly all exponents, and close to 1.
    const auto rounded_exp = [](Exact x) -> Exact { return packed::exp(splat(S(x)))[0]; };
    EXPECT_LT(worst_error<S>([](P x) { return packed::log(packed::exp(x)); },
                             [&](Exact x) { return std::log(rounded_exp(x)); }, reach),
              4);
    EXPECT_LT(
        worst_error<S>([](P x) { return packed::log1p(x > -1 ? x : -1 / x); },
                       [](Exact x) { return std::log1p(Exact{x > -1 ? S(x) : -1 / S(x)}); }, reach),
        4);
    EXPECT_LT(worst_error<S>([](P x) { return packed::sin_cos_pi(x).sin; },
                             [](Exact x) { return std::sin(pi * x); }, reach, 1),
              4);
    EXPECT_LT(worst_error<S>([](P x) { return packed::sin_cos_pi(x).cos; },
                             [](Exact x) { return std::cos(pi * x); }, reach, 1),
              4);
  }
  for (const S reach : {S(1e-6), S(7), packed::kLargestAngle<S>}) {
    EXPECT_LT(worst_error<S>([](P x) { return packed::sin_cos(x).sin; },
                             [](Exact x) { return std::sin(x); }, reach),
              4);
    EXPECT_LT(worst_error<S>([](P x) { return packed::sin_cos(x).cos; },
                             [](Exact x) { return std::cos(x); }, reach),
              4);
  }
}

template <class S>
void check_extremes() {
  constexpr S infinity = std::numeric_limits<S>::infinity();
  EXPECT_EQ(packed::exp(splat(infinity))[0], infinity);
  EXPECT_EQ(packed::exp(splat(-infinity))[0], 0);
  EXPECT_EQ(packed::tanh(splat(-infinity))[0], -1);
  EXPECT_EQ(packed::sigmoid(splat(-infinity))[0], 0);
  EXPECT_EQ(packed::softplus(splat(infinity))[0], infinity);
  EXPECT_EQ(packed::sin_cos_pi(splat<S>(1)).sin[0], 0);
  EXPECT_EQ(packed::log(splat(infinity))[0], infinity);
  EXPECT_EQ(packed::log(splat<S>(0))[0], -infinity);
  EXPECT_EQ(packed::log(splat<S>(1))[0], 0);
  EXPECT_EQ(packed::log1p(splat(infinity))[0], infinity);
  EXPECT_EQ(packed::log1p(splat<S>(-1))[0], -infinity);
  EXPECT_EQ(packed::log1p(splat<S>(1e-30))[0], S(1e-30));
  EXPECT_TRUE(std::isnan(packed::log(splat(-infinity))[0]));
  for (const S x : {std::numeric_limits<S>::denorm_min(), std::numeric_limits<S>::max()}) {
    EXPECT_NEAR(packed::log(splat(x))[0] / std::log(x), 1, std::numeric_limits<S>::epsilon());
  }
  constexpr S pi = std::numbers::pi_v<S>;
  EXPECT_NEAR(packed::sin_cos(splat(pi)).sin[0] / std::sin(pi), 1, 1e-6);
  const Pack<S> nan = splat(std::numeric_limits<S>::quiet_NaN());
  EXPECT_TRUE(std::isnan(packed::exp(nan)[0]));
  EXPECT_TRUE(std::isnan(packed::log(nan)[0]));
  EXPECT_TRUE(std::isnan(packed::tanh(nan)[0]));
  EXPECT_TRUE(std::isnan(packed::softplus(nan)[0]));
}

TEST(Elementary, AreWithinFourEpsilons) {
  check_accuracy<float>(85);
  check_accuracy<double>(700);
}

TEST(Elementary, KeepInfinitiesAndNans) {
  check_extremes<float>();
  check_extremes<double>();
}

}  // namespace diffeo::elementary_test
