#include "statistics/centring.hpp"

#include <algorithm>
#include <numeric>

namespace diffeo::shape {
namespace {

/// A wiggle stays if it explains more than this part of the variance.
constexpr double kTellingWiggle = 0.1;

Vector<double> steps_of(const Vector<double>& times) {
  return times.tail(times.size() - 1) - times.head(times.size() - 1);
}

}  // namespace

WarpTiming timing_of_warps(const SequenceMean& mean, std::span<const Index> order) {
  const Vector<double>& times = mean.sequence.times;
  const Vector<double> least_steps = 1e-6 * steps_of(times);
  WarpTiming sum{Vector<double>::Zero(times.size()), Vector<double>::Zero(times.size() - 1)};
  for (const Index k : order) {
    const Vector<double> matched = evaluate(mean.matches[k].warp, times);
    sum.times += matched;
    sum.standing.array() += (steps_of(matched).array() < least_steps.array()).cast<double>();
  }
  return {sum.times / std::ssize(order), sum.standing / std::ssize(order)};
}

bool WarpTiming::is_centred(const Sequence& mean) const {
  return (times - mean.times).cwiseAbs().maxCoeff() <= std::max(0.55 / mean.size(), 1e-3);
}

bool WarpTiming::skip_stray_wiggles(const SequenceMean& mean) {
  if (mean.sequence.dimension() != 1) return false;
  Vector<double> steps = steps_of(times);
  bool found = false;
  for (Index first = 0, end = 0; first < steps.size(); first = ++end) {
    while (end < steps.size() && standing[end] > 0.5) ++end;
    // Without this stretch, the variance would be larger by its |q|^2.
    const double explained = mean.sequence.vectors.middleRows(first, end - first).squaredNorm();
    if (explained <= 1e-9 * mean.variance || explained > kTellingWiggle * mean.variance) continue;
    steps.segment(first, end - first).setZero();
    found = true;
  }
  if (!found || steps.sum() == 0) return false;
  steps /= steps.sum();
  std::partial_sum(steps.begin(), steps.end(), times.begin() + 1);
  return true;
}

}  // namespace diffeo::shape
