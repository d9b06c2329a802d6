/// @file
/// Fits a network to a pair of surfaces, coarse to fine. Each stage starts from the warp of the one
/// before, with higher frequencies, more points and, for images, less blur.
#pragma once

#include <algorithm>

#include "diffeo/shape/surface/align.hpp"

namespace diffeo::shape {

struct Registration {
  /// The network warps `moving` onto `fixed`. They are B and A, or the other way round if
  /// `swapped`, and images are blurred as the last stage sees them.
  Surface fixed, moving;
  bool swapped = false;

  Boundary boundary;
  std::shared_ptr<const SquareBasis> basis;
  Network network;
  Eigen::Matrix3d rotation = Eigen::Matrix3d::Identity();  ///< Of `moving`.
  Convergence convergence;
  double hidden = 0;  ///< The `hidden_energy` at the last stage's points.
  int grid = 0;       ///< Of the last stage.
};

Result<Registration> register_in_stages(const Surface& a, const Surface& b,
                                        const SurfaceAlignOptions& options);

/// No warp changes the integral of |r|^2, but a steep one can hide part of it between the points at
/// which it is summed. That part matches nothing. A small loss passes as the error of the sums.
inline double hidden_energy(double unwarped, double warped, Index points) {
  constexpr double kErrorInPoints = 40;
  return std::max((1 - kErrorInPoints / static_cast<double>(points)) * unwarped - warped, 0.0);
}

/// sqrt(J) r o phi for the transform r of B, given the state that a network makes of some points.
Matrix<double> warped_transform(const SmoothShape& b, Transform transform,
                                const Matrix<double>& state);

}  // namespace diffeo::shape
