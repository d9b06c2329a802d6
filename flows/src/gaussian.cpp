#include "diffeo/flows/gaussian.hpp"

#include <Eigen/Cholesky>

#include "diffeo/core/product.hpp"
#include "moments.hpp"

namespace diffeo::flows {
namespace {

// `shares` add up to 1.
Moments weighted_moments(ConstMatrixRef<double> samples, const Vector<double>& shares,
                         bool diagonal) {
  constexpr Index kChunk = 256;
  constexpr Index kStrip = 48;
  const Index d = samples.cols();
  Moments moments{Vector<double>(d), Matrix<double>::Zero(d, diagonal ? 1 : d)};
  for (Index j = 0; j < d; ++j) moments.mean[j] = shares.dot(samples.col(j));

  Matrix<double> centred;
  for (Index first = 0; first < samples.rows(); first += kChunk) {
    const Index count = std::min(kChunk, samples.rows() - first);
    centred = samples.middleRows(first, count).rowwise() - moments.mean.transpose();
    centred.array().colwise() *= shares.segment(first, count).array().sqrt().eval();
    if (diagonal) moments.covariance += centred.colwise().squaredNorm().transpose();
    // Strips of columns from the diagonal down take half the work of the whole matrix.
    for (Index j = 0; j < d && !diagonal; j += kStrip) {
      const Index width = std::min(kStrip, d - j);
      multiply<double>(moments.covariance.block(j, j, d - j, width), centred.rightCols(d - j),
                       centred.middleCols(j, width), {.transpose_a = true, .add = true});
    }
  }
  return moments;
}

}  // namespace

Result<Moments> moments_of(ConstMatrixRef<double> samples, ConstVectorRef<double> weights,
                           bool diagonal) {
  const Index n = samples.rows();
  const Index d = samples.cols();
  assert(weights.size() == 0 || weights.size() == n);
  if (!diagonal && d > kMaxFullCovariance) {
    return fail("a full covariance of ", d, " columns is past the limit of ", kMaxFullCovariance);
  }
  Vector<double> shares = weights.size() > 0 ? Vector<double>(weights) : Vector<double>::Ones(n);
  const double total = shares.sum();
  if (!(total > 0)) return fail("the weights add up to ", total, "; that must be positive");
  shares /= total;

  std::vector<Index> members(n);
  Index count = 0;
  for (Index i = 0; i < n; count += shares[i++] != 0) members[count] = i;
  if (2 * count > n) return weighted_moments(samples, shares, diagonal);
  const std::span<const Index> rows = std::span(members).first(count);
  return weighted_moments(samples(rows, Eigen::seqN(0, d)), shares(rows), diagonal);
}

Result<Gaussian> gaussian_of(Moments moments, ConstVectorRef<double> floor) {
  Matrix<double>& covariance = moments.covariance;
  const bool diagonal = covariance.cols() == 1;
  assert(floor.size() == 0 || floor.size() == covariance.rows());
  for (Index j = 0; j < covariance.rows(); ++j) {
    double& variance = covariance(j, diagonal ? 0 : j);
    if (floor.size() > 0) variance += floor[j] * floor[j];
    if (!(variance > 0 && std::isfinite(variance))) {
      return fail("column ", j + 1, " has the variance ", variance,
                  "; it must be positive and finite");
    }
  }
  if (diagonal) return Gaussian{std::move(moments.mean), covariance.cwiseSqrt()};
  const Eigen::LLT<Matrix<double>> cholesky(covariance);
  if (cholesky.info() != Eigen::Success) {
    return fail("the columns depend linearly on each other, so they have no density");
  }
  return Gaussian{std::move(moments.mean), cholesky.matrixL()};
}

Result<Gaussian> fit_gaussian(ConstMatrixRef<double> samples, ConstVectorRef<double> weights,
                              ConstVectorRef<double> floor, bool diagonal) {
  DIFFEO_ASSIGN(Moments moments, moments_of(samples, weights, diagonal));
  return gaussian_of(std::move(moments), floor);
}

}  // namespace diffeo::flows
