/// @file
/// The timing of a mean. Distances leave it open, so it is chosen such that the warps from the mean
/// to the shapes average to the identity. Each feature then lies at its average time.
#pragma once

#include "diffeo/shape/statistics/mean.hpp"

namespace diffeo::shape {

/// Where the warps take the mean's sample times.
struct WarpTiming {
  Vector<double> times;     ///< On average.
  Vector<double> standing;  ///< For each segment, the part of the warps that stand still in it.

  /// A peak of the mean lies on a sample, so it can be half a step from its average time.
  bool is_centred(const Sequence& mean) const;

  /// A function's mean starts as one of the functions, and inherits its wiggles. Where most of the
  /// others have none to match, they wait, and the mean is nearly flat. This takes the time from
  /// such wiggles, if they explain little of the variance, and says whether there were any.
  bool skip_stray_wiggles(const SequenceMean& mean);
};

/// `order` is that in which the matches are added up.
WarpTiming timing_of_warps(const SequenceMean& mean, std::span<const Index> order);

}  // namespace diffeo::shape
