#include "statistics/mean_of_parts.hpp"

#include <algorithm>
#include <cmath>

#include "diffeo/core/parallel.hpp"
#include "diffeo/shape/curve/pose.hpp"
#include "diffeo/shape/elastic/energy.hpp"
#include "diffeo/shape/elastic/procrustes.hpp"
#include "diffeo/shape/search/parts.hpp"
#include "diffeo/shape/statistics/batch.hpp"
#include "diffeo/shape/statistics/completion.hpp"
#include "statistics/sequence_mean.hpp"

namespace diffeo::shape {
namespace {

constexpr int kCompletions = 8;
// The stretches have settled when their ends move by less than this, on average.
constexpr double kSettled = 5e-3;

/// The longest quarter, by duration or, if that does not tell them apart, by length.
std::vector<bool> longest_of(std::span<const Curve> curves) {
  std::vector<double> sizes(curves.size());
  std::ranges::transform(curves, sizes.begin(), duration_of);
  if (std::ranges::min(sizes) > 0.999 * std::ranges::max(sizes))
    std::ranges::transform(curves, sizes.begin(), length);
  std::vector<double> ranked = sizes;
  std::ranges::sort(ranked, std::greater());
  // With few curves, a quarter may include some that fall far short.
  const double least = std::max(0.999 * ranked[(ranked.size() - 1) / 4], 0.9 * ranked[0]);
  std::vector<bool> longest;
  longest.reserve(sizes.size());
  for (const double size : sizes) longest.push_back(size >= least);
  return longest;
}

/// Turns the match of a completed curve into that of what was observed.
void keep_observed(const Sequence& mean, const Completed& completed, const AlignOptions& options,
                   Alignment& match) {
  const auto [from, to] = completed.observed;
  const Warp back = inverse(match.warp);
  match.on_a = {back(from), back(to)};
  match.on_b = completed.observed;
  const Sequence shape = rotated(srv(normalized(completed.curve, options)), match.rotation);
  match.distance =
      std::sqrt(energy(excerpt(mean, match.on_a), excerpt(shape, match.on_b), matched_warp(match)));
  if (match.arc) match.arc = 2 * std::asin(std::min(match.distance / 2, 1.0));

  std::vector<double> knots(match.warp.t.begin(), match.warp.t.end());
  knots.insert(knots.end(), {match.on_a.start, match.on_a.end});
  std::ranges::sort(knots);
  const ConstVectorMap<double> t(knots.data(), std::ssize(knots));
  match.warp = warp_through(
      t, ((evaluate(match.warp, t).array() - from) / (to - from)).max(0).min(1).matrix());
  match.on_b = {};
  match.exact = false;
}

}  // namespace

Result<CurveMean> mean_of_parts(std::span<const Curve> curves, const MeanOptions& options) {
  const AlignOptions pair = for_one_pair(options.align);
  if (pair.reflection || pair.direction == Direction::best) {
    return fail_field("free", " in a mean goes with neither reflection nor the direction best");
  }
  AlignOptions raw = pair;
  raw.smooth = 0;
  DIFFEO_TRY(prepare_all(curves, raw));  // Whether they can be compared.
  const std::vector<Smoothed> smooth = smoothed_together(curves, options.align);
  const Index count = std::ssize(curves);
  const bool timed = std::ranges::all_of(curves, [](const Curve& x) { return x.times.size() > 0; });
  std::vector<Curve> parts;
  for (Index k = 0; k < count; ++k) {
    const Curve& curve = smooth[k].curve;
    parts.emplace_back(
        curve.points,
        timed ? curve.times : Vector<double>(unit_times(curve) * (curves[k].size() - 1)));
  }
  const std::vector<bool> is_whole = longest_of(parts);
  std::vector<Curve> wholes = timers_among<Curve>(parts, is_whole);
  const bool window =
      timed && wholes.size() > 1 && std::ranges::all_of(wholes, [&](const Curve& x) {
        return x.times[0] == wholes[0].times[0] && duration_of(x) == duration_of(wholes[0]);
      });
  // A curve that was cut off shows a feature only if that came early, which would pull the mean's
  // features forward. So only the whole curves time it.
  const Timers timers = window ? is_whole : Timers();

  MeanOptions plain = options;
  plain.align.free = Free::none;
  plain.align.smooth = 0;
  plain.find_band = false;
  plain.components = 0;
  DIFFEO_ASSIGN(CurveMean mean, karcher_mean(wholes, plain));
  plain.components = options.components;
  std::vector<Completed> completed(count);
  bool settled = false;
  for (int round = 0; round < kCompletions && !settled; ++round) {
    Vector<double> moved(count);
    wholes.resize(count);
    parallel_for(count, options.align.threads, [&](Index k, int) {
      const Stretch before = completed[k].on_mean;
      completed[k] = is_whole[k] ? Completed{parts[k]}
                                 : complete(parts[k], mean.curve, pair, {mean.variance, window});
      moved[k] = std::abs(completed[k].on_mean.start - before.start) +
                 std::abs(completed[k].on_mean.end - before.end);
      wholes[k] = completed[k].curve;
    });
    settled = moved.mean() < kSettled;
    DIFFEO_ASSIGN(mean, mean_of(wholes, plain, timers));
  }

  mean.converged = mean.converged && settled;
  mean.variance = 0;
  for (Index k = 0; k < count; ++k) {
    Alignment& match = mean.matches[k];
    keep_observed(mean.sequence, completed[k], pair, match);
    match.smoothing[1] = smooth[k].width;
    mean.variance += match.distance * match.distance / count;
    mean.aligned[k] = aligned_curve(mean.curve, curves[k], match);
    const Vector<double> times = unit_times(mean.curve);
    for (Index i = 0; i < times.size(); ++i) {
      if (times[i] < match.on_a.start - 1e-9 || times[i] > match.on_a.end + 1e-9)
        mean.aligned[k].points.row(i).setConstant(NAN);
    }
  }
  return mean;
}

}  // namespace diffeo::shape
