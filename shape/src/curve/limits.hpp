/// @file
/// The limits that depend on both the options and the shapes.
#pragma once

#include "diffeo/shape/curve/align_options.hpp"

namespace diffeo::shape {

/// Whether the search can take vectors of this dimension.
inline Result<void> check_dimension(const AlignOptions& options, Index dimension) {
  // It takes many singular value decompositions, each cubic in the dimension.
  constexpr Index kMostTurning = 256;
  if (!options.rotation || dimension <= kMostTurning) return {};
  return fail("the points have ", dimension, " coordinates; rotation takes at most ", kMostTurning);
}

/// Whether shapes that have so many coordinates between them can be resampled.
inline Result<void> check_samples(const AlignOptions& options, Index coordinates) {
  constexpr Index kMostNumbers = 250'000'000;
  if (options.samples == 0 || coordinates <= kMostNumbers / options.samples) return {};
  return fail("samples is ", options.samples, "; with ", coordinates,
              " coordinates in all the shapes, it must be at most ", kMostNumbers / coordinates);
}

}  // namespace diffeo::shape
