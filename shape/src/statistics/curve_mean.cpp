// The mean of curves: that of their SRVs, given back the place, size and times that the SRV drops.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "diffeo/shape/curve/pose.hpp"
#include "diffeo/shape/statistics/batch.hpp"
#include "statistics/band.hpp"
#include "statistics/components.hpp"
#include "statistics/envelope.hpp"
#include "statistics/mean_of_parts.hpp"
#include "statistics/sequence_mean.hpp"

namespace diffeo::shape {
namespace {

/// The mean of each column, added up in an order that does not depend on that of the rows.
RowVector<double> orderless_mean(Matrix<double> rows) {
  for (Index k = 0; k < rows.cols(); ++k) std::sort(&rows(0, k), &rows(0, k) + rows.rows());
  const RowVector<double> least = rows.row(0);
  return least + (rows.rowwise() - least).colwise().mean();
}

template <class Feature>
RowVector<double> average_of(Index count, const Feature& feature) {
  Matrix<double> rows(count, feature(0).size());
  for (Index k = 0; k < count; ++k) rows.row(k) = feature(k);
  return orderless_mean(std::move(rows));
}

Matrix<double> points_of(const Sequence& sequence, double size, bool closed) {
  Matrix<double> points =
      size * inverse_srv(sequence.vectors, RowVector<double>::Zero(sequence.dimension()));
  if (closed) points.row(points.rows() - 1).setZero();
  return points;
}

/// The mean's unit times over the curves' average span, or none if they are uniform anyway.
Vector<double> times_for(const Vector<double>& unit, std::span<const Curve> curves, bool closed) {
  const auto has_times = [](const Curve& curve) { return curve.times.size() > 0; };
  if (std::ranges::none_of(curves, has_times) && unit.isApprox(uniform_times(unit.size()), 1e-9)) {
    return {};
  }
  if (!std::all_of(curves.begin(), curves.end(), has_times)) return unit;
  const auto is_first = [&](const Curve& curve) {
    return curve.times.size() == unit.size() && curve.times == curves[0].times;
  };
  if (!closed && std::all_of(curves.begin(), curves.end(), is_first) &&
      unit.isApprox(unit_times(curves[0]))) {
    return curves[0].times;
  }
  const RowVector<double> ends = average_of(std::ssize(curves), [&](Index k) {
    const Vector<double> times = closed_if(closed, curves[k]).times;
    return Eigen::RowVector2d(times[0], times[times.size() - 1]);
  });
  return ends[0] + (ends[1] - ends[0]) * unit.array();
}

/// Whether the search is that of `dp` over all warps, and nothing more.
bool is_plain(const AlignOptions& options) {
  return options.method == Method::dp && options.band == 1 && options.penalty == 0 &&
         options.landmarks.empty() && !options.closed && !options.reflection &&
         options.direction != Direction::best;
}

}  // namespace

Result<CurveMean> karcher_mean(std::span<const Curve> curves, const MeanOptions& options) {
  const AlignOptions& settings = options.align;
  if (settings.transform != Transform::srv) {
    return fail_field("transform", " is q, which has no inverse; a mean curve needs srv");
  }
  DIFFEO_TRY(check_all(curves, settings));
  const bool whole = settings.free == Free::none || curves.empty();
  return whole ? mean_of(curves, options) : mean_of_parts(curves, options);
}

Result<CurveMean> mean_of(std::span<const Curve> curves, const MeanOptions& options,
                          const Timers& timers) {
  const AlignOptions& settings = options.align;
  const std::vector<Smoothed> smooth = smoothed_together(curves, settings);
  AlignOptions as_they_are = settings;
  as_they_are.smooth = 0;
  std::vector<Sequence> sequences(curves.size());
  std::vector<Curve> functions;
  for (std::size_t k = 0; k < curves.size(); ++k) {
    DIFFEO_ASSIGN(sequences[k], prepare(smooth[k].curve, as_they_are, "a shape"));
    if (curves[k].dimension() == 1) functions.push_back(normalized(smooth[k].curve, settings));
  }
  DIFFEO_TRY(check_all(sequences, settings));
  const bool noisy = std::ranges::any_of(smooth, [](const Smoothed& x) { return x.width > 0; });
  MeanOptions banded = options;
  if (options.find_band && !functions.empty() && is_plain(settings)) {
    DIFFEO_ASSIGN(banded.align.band, band_of(sequences, settings.threads));
  }
  DIFFEO_ASSIGN(LevelledMean found, mean_of(sequences, {functions, noisy}, banded, timers));
  CurveMean mean{std::move(found.mean)};

  const Index count = std::ssize(curves);
  const auto whole = [&](Index k) { return closed_if(settings.closed, smooth[k].curve); };
  const auto length_of = [&](Index k) { return RowVector<double>::Constant(1, length(whole(k))); };
  const double size = settings.scale ? average_of(count, length_of)[0] : 1;
  mean.curve = {points_of(mean.sequence, size, settings.closed),
                times_for(mean.sequence.times, timers_among(curves, timers), settings.closed)};

  // Shapes that are turned or scaled are placed on the mean. The others keep their values.
  const bool moved = settings.rotation || settings.scale;
  Vector<double> levels(moved ? 0 : std::ssize(functions));
  if (moved) {
    const RowVector<double> shift =
        average_of(count, [&](Index k) { return centroid(whole(k)); }) - centroid(mean.curve);
    mean.curve.points.rowwise() += shift;
  } else {
    mean.curve.points.array() += found.level;
  }
  for (Index k = 0; k < levels.size(); ++k) {
    levels[k] = level_above(mean.curve, aligned_curve(mean.curve, functions[k], mean.matches[k]));
  }
  DIFFEO_TRY(add_components(mean, sequences, levels, options));

  const Smoothed centre{mean.curve};
  for (Index k = 0; k < count; ++k) {
    place_on(centre, smooth[k], curves[k], settings, mean.matches[k]);
    mean.aligned.push_back(aligned_curve(mean.curve, curves[k], mean.matches[k]));
  }
  if (!moved && functions.empty()) {
    mean.curve.points.rowwise() += average_of(count, [&](Index k) -> RowVector<double> {
      return (mean.aligned[k].points - mean.curve.points).colwise().mean();
    });
  }
  return mean;
}

double level_above(const Curve& mean, const Curve& aligned) {
  return median_of(aligned.points - mean.points);
}

Curve mode_curve(const CurveMean& mean, Index component, double deviations) {
  const Components& components = mean.components;
  const double size = mean.matches[0].arc ? length(mean.curve) : 1;
  Curve mode(points_of(mode_sequence(mean, component, deviations), size, mean.matches[0].closed),
             mean.curve.times);
  if (components.level_weight > 0) {
    const double score = deviations * components.deviations[component];
    const double level = score * components.levels[component] / components.level_weight;
    mode.points.array() += level - level_above(mean.curve, mode);
  } else {
    mode.points.rowwise() += (mean.curve.points - mode.points).colwise().mean().eval();
  }
  return mode;
}

}  // namespace diffeo::shape
