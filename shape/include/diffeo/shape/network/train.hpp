/// @file
/// The two ways in which Celledoni et al. (2023) lower a loss E, for curves and surfaces alike.
///
/// `train` adjusts all layers at once, by BFGS (section 5.1). `descend` is the Riemannian gradient
/// descent (2.8): each step puts a new layer in front and leaves the others alone,
///
///     phi -> phi o (id - eta sum_n lambda_n f_n),    lambda_n = dE/dw_n at w = 0.
///
///     const auto convergence = train(network, loss, {.iterations = 500});
#pragma once

#include "diffeo/shape/curve/align.hpp"
#include "diffeo/shape/network/loss.hpp"

namespace diffeo::shape {

/// Every step of `descend` makes the next one dearer, so their number is limited.
inline constexpr int kMaxDescentSteps = 10'000;

Result<void> check_descent_steps(int iterations);

struct TrainOptions {
  int iterations = 1000;
  /// Stop when `patience` iterations together lower the loss by less than this fraction of it,
  /// plus `negligible_decrease`.
  double tolerance = 1e-3;
  int patience = 300;
  double negligible_decrease = 0;
  /// Stop at this loss.
  double target_loss = 0;
  /// The largest Lipschitz bound of a layer: the paper's 1 - epsilon.
  double lipschitz_limit = 0.999;
  Projection projection = Projection::differentiated;
  ProgressCallback progress;
};

/// The loss below which all is rounding error, for a target with the rows q.
inline double negligible_loss(ConstMatrixRef<double> q) {
  return 1e-24 * q.rowwise().squaredNorm().mean();
}

/// Both leave a diffeomorphism in `network`. They fail if the loss is not finite at the start.
Result<Convergence> train(Network& network, NetworkLoss& loss, const TrainOptions& options = {});
Result<Convergence> descend(Network& network, NetworkLoss& loss, const TrainOptions& options = {});

}  // namespace diffeo::shape
