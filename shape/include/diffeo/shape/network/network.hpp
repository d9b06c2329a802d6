/// @file
/// A warp as a residual network (Celledoni et al. 2023, equation 2.9):
///
///     phi = phi_L o ... o phi_1,    phi_l = id + sum_n w_ln f_n.
///
///     Network network(std::make_shared<SineBasis>(10), 10);  // the identity
///     train(network, loss);
///     const Matrix<double> state = network(times);           // the columns phi(t) and phi'(t)
#pragma once

#include <memory>

#include "diffeo/core/result.hpp"
#include "diffeo/shape/network/basis.hpp"

namespace diffeo::shape {

inline constexpr int kMaxLayers = 256;

Result<void> check_layers(int layers);

struct Network {
  std::shared_ptr<const Basis> basis;
  Matrix<double> weights;  ///< One column per layer, the first to act on the left.

  /// The identity, with room to learn.
  Network(std::shared_ptr<const Basis> fields, Index layer_count)
      : basis(std::move(fields)), weights(Matrix<double>::Zero(basis->size(), layer_count)) {}

  Index layers() const { return weights.cols(); }

  /// For each row of `points`, its image and then the Jacobian determinant there.
  Matrix<double> operator()(ConstMatrixRef<double> points, int threads = 0) const;
};

/// Records the layers with these weights, one per column, and returns the state that `points`
/// reach. It has extra rows, up to a multiple of kLayerRows.
autodiff::Var<double> record_layers(const Basis& basis, autodiff::Var<double> weights,
                                    ConstMatrixRef<double> points);

/// The projection (5.6) and (5.10): scales down each layer whose Lipschitz bound exceeds `limit`,
///
///     w -> w limit / max(limit, bound(w)).
///
/// It remembers enough to be differentiated through.
class LayerProjection {
 public:
  explicit LayerProjection(double limit) : limit_(limit) {}

  /// Projects `weights`, one layer per column.
  void apply(const Basis& basis, MatrixRef<double> weights, int threads = 1);
  /// Turns a gradient at the `projected` weights into one at the weights that `apply` was given.
  /// A layer that was at the limit is free to shrink, but not to grow.
  void pull_back(ConstMatrixRef<double> projected, MatrixRef<double> gradient) const;

 private:
  double limit_;
  Vector<double> bounds_;
  Matrix<double> bound_gradients_;
  std::vector<Arena> scratch_;
};

}  // namespace diffeo::shape
