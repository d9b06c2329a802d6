/// @file
/// What follows from aligning surfaces: paths between two, and distances between many.
///
/// The transforms of surfaces cannot be inverted, so the path is the straight line after alignment
/// (Celledoni et al. 2023, equation 5.13):
///
///     f_tau = (1 - tau) A + tau B o phi,    0 <= tau <= 1.
///
///     const auto path = interpolate(a, b, *align(a, b), 7);
///     const auto fade = interpolate(a, b, SurfaceAlignment{}, 7);  // without alignment
#pragma once

#include "diffeo/shape/statistics/distances.hpp"
#include "diffeo/shape/surface/align.hpp"

namespace diffeo::shape {

/// `steps` surfaces from A to the placed B, on A's nodes. Between two images, the points of f_tau
/// leave the pixel grid; they are resampled onto A's, so `image_of` gives the picture.
Result<std::vector<SurfaceGrid>> interpolate(const Surface& a, const Surface& b,
                                             const SurfaceAlignment& match, Index steps,
                                             int threads = 0);

/// No distance depends on the order of the surfaces: without `coarse_to_fine`, where `align` is not
/// symmetric, it is the smaller of the two ways.
Result<Matrix<double>> distance_matrix(std::span<const Surface> surfaces,
                                       const SurfaceAlignOptions& options = {});
Result<Vector<double>> distance_shard(std::span<const Surface> surfaces, Shard shard,
                                      const SurfaceAlignOptions& options = {});
/// The distance behind both. The surfaces must outlive it.
Result<PairFunction> pair_distance(std::span<const Surface> surfaces,
                                   const SurfaceAlignOptions& options = {});

}  // namespace diffeo::shape
