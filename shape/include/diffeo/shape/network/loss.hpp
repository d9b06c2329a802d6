/// @file
/// The loss of a warp phi between shapes with the transforms q and r, at the points x_k
/// (Celledoni et al. 2023, equations 5.2 and 5.7):
///
///     E = mean over k of |q(x_k) - sqrt(J(x_k)) r(phi(x_k))|^2 + penalty (1 - sqrt(J(x_k)))^2,
///
/// where J is the Jacobian determinant of phi.
///
///     const Matrix<double> q = transform_at(a, Transform::q, points);
///     NetworkLoss loss(points, elastic_cost(q, b, Transform::q));
///     const double value = loss(network, gradient);
#pragma once

#include <deque>

#include "diffeo/shape/network/network.hpp"
#include "diffeo/shape/network/smooth_shape.hpp"

namespace diffeo::shape {

/// What the points from number `first` on cost in all, when a warp takes them to `state`. It
/// writes the gradient with respect to the state. Several threads may call it at once.
using PointCost = std::function<double(Index first, ConstMatrixRef<double> state,
                                       MatrixRef<double> gradient, Arena& scratch)>;

/// The terms of E, given q at the points.
PointCost elastic_cost(Matrix<double> q, SmoothShape b, Transform transform, double penalty = 0);
/// |phi(x_k) - target_k|^2, for fitting a network to a known warp.
PointCost position_cost(Matrix<double> targets);

/// The mean cost of fixed points, as a function of a network's weights. Blocks of points go
/// through the whole network on a tape of their own, so the work stays in the cache and spreads
/// over threads. The result does not depend on their number.
class NetworkLoss {
 public:
  NetworkLoss(Matrix<double> points, PointCost cost, int threads = 0);

  /// The loss, and its gradient in the layout of the weights. Only the first call allocates.
  double operator()(const Network& network, MatrixRef<double> gradient);
  /// The loss alone.
  double operator()(const Network& network);

  int threads() const { return threads_; }

 private:
  double evaluate(const Network& network, bool with_gradient);

  Matrix<double> points_;
  PointCost cost_;
  int threads_;
  std::deque<autodiff::Tape<double>> tapes_;  // One per worker.
  Vector<double> costs_;                      // One per share of the points,
  Matrix<double> gradients_;                  // and one column.
};

}  // namespace diffeo::shape
