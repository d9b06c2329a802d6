/// @file
/// The residual layer z = x + g(x) (Behrmann et al., 2019; Chen et al., 2019). Since g is a
/// contraction, its Jacobian J has a norm below 1, and so
///
///     x = z - g(x)                                   has one fixed point, the inverse;
///     log det(I + J) = -sum_k tr (-J)^k / k          converges;
///     d log det(I + J) = tr((I + J)^-1 dJ),          with (I + J)^-1 = sum_k (-J)^k.
///
/// With one hidden layer, J = W_1 D W_0, and det(I + J) = det(I + W_0 W_1 D) (Sylvester). That
/// matrix has the size of the hidden layer, and all samples share W_0 W_1.
///
/// A `state` has a sample in each column, and below it the sum of its log-determinants so far.
#pragma once

#include "diffeo/core/simd.hpp"
#include "layers/linearization.hpp"
#include "layers/probing.hpp"

namespace diffeo::flows {

/// What the pullback needs: the gradient of the log-determinant is that of sum_k a_k^T J b_k.
template <class S>
struct ResidualPass {
  Linearization<S> at;
  /// Exact: b_k is a unit vector, and a_k column k of the transposed inverse of I + J.
  S* matrices = nullptr;
  /// Estimated: a is the probe v, and b the estimate of (I + J)^-1 v.
  const S* probes = nullptr;
  const S* solved = nullptr;

  /// Column k of each sample's matrix. Columns are padded to whole registers.
  Eigen::Map<Matrix<S>, 0, Eigen::OuterStride<>> columns(Index k) const {
    const Index d = at.network().dimension();
    return {matrices + k * padded<S>(d), d, at.samples(), Eigen::OuterStride<>(padded<S>(d) * d)};
  }
};

/// Takes `state` through the layer. `method` is not automatic.
template <class S>
ResidualPass<S> apply_residual(const Network& network, const S* parameters, MatrixMap<S> state,
                               LogDeterminant method, int terms, Random& random, Arena& arena,
                               bool for_gradient);

/// Replaces each column z of `points` by its x. Returns whether all of them converged.
template <class S>
bool invert_residual(const Network& network, const S* parameters, MatrixMap<S> points,
                     Arena& arena);

}  // namespace diffeo::flows
