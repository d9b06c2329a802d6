#include "diffeo/shape/network/estimates.hpp"

#include <cassert>
#include <cmath>
#include <numbers>

#include "diffeo/shape/curve/curve.hpp"
#include "kernels/harmonics.hpp"

namespace diffeo::shape {
namespace {

constexpr Index kNormPoints = 512;

/// A function and its first three derivatives, at each point.
using ThirdOrderJet = Eigen::Array<double, Eigen::Dynamic, 4>;

/// Of the field sum w_n sin(n pi x) / (n pi).
ThirdOrderJet sine_field_jet(ConstVectorRef<double> weights, const double* x) {
  ThirdOrderJet jet(kNormPoints, 4);
  for (Index i = 0; i < kNormPoints; i += kDoubleLanes) {
    const auto [sin, cos] = packed::sin_cos_pi(load(x + i));
    Harmonics harmonic(sin, cos);
    Doubles sums[4] = {};
    for (Index n = 0; n < weights.size(); ++n, harmonic.advance()) {
      const double omega = std::numbers::pi * static_cast<double>(n + 1);
      sums[0] += weights[n] / omega * harmonic.sin;
      sums[1] += weights[n] * harmonic.cos;
      sums[2] -= weights[n] * omega * harmonic.sin;
      sums[3] -= weights[n] * omega * omega * harmonic.cos;
    }
    for (int k = 0; k < 4; ++k) store(&jet(i, k), sums[k]);
  }
  return jet;
}

}  // namespace

Vector<double> composition_constants(int order) {
  // sums(k, j) adds up M_|I1| ... M_|Ij| over the partitions of k things into j parts. The part
  // that holds the first thing has some size i, and its other members can be picked in C(k-1, i-1)
  // ways.
  Matrix<double> sums = Matrix<double>::Zero(order + 1, order + 1);
  Vector<double> m = Vector<double>::Ones(order + 1);
  for (int k = 1; k <= order; ++k) {
    double ways = 1;
    for (int i = 1; i < k; ++i) {
      for (int j = 2; j <= k; ++j) sums(k, j) += ways * m[i] * sums(k - i, j - 1);
      ways = ways * (k - i) / i;
    }
    if (k > 1) m[k] = sums.row(k).sum();
    sums(k, 1) = m[k];
  }
  return m;
}

double composition_ratio(ConstMatrixRef<double> weights, int order) {
  assert(order >= 1 && order <= 3);
  const auto norm = [&](const ThirdOrderJet& jet) {
    return jet.leftCols(order + 1).abs().maxCoeff();
  };
  ThirdOrderJet identity = ThirdOrderJet::Zero(kNormPoints, 4);
  identity.col(0) = uniform_times(kNormPoints);
  identity.col(1) = 1;

  double sum = 0;
  for (const auto layer : weights.colwise()) sum += norm(sine_field_jet(layer, identity.data()));
  if (sum == 0) return 0;
  const double scale = std::min(1.0, 1 / sum);

  ThirdOrderJet phi = identity;
  for (const auto layer : weights.colwise()) {
    // Faa di Bruno's formula for phi + f o phi, highest order first.
    const ThirdOrderJet f = scale * sine_field_jet(layer, phi.data());
    phi.col(3) += f.col(1) * phi.col(3) + 3 * f.col(2) * phi.col(1) * phi.col(2) +
                  f.col(3) * phi.col(1).cube();
    phi.col(2) += f.col(1) * phi.col(2) + f.col(2) * phi.col(1).square();
    phi.col(1) += f.col(1) * phi.col(1);
    phi.col(0) += f.col(0);
  }
  return norm(phi - identity) / (scale * sum * std::exp(order * scale * sum));
}

}  // namespace diffeo::shape
