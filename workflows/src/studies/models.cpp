#include "diffeo/workflows/models.hpp"

#include <algorithm>

#include "diffeo/io/samples.hpp"
#include "diffeo/shape/curve/smooth.hpp"
#include "diffeo/shape/motion/blend.hpp"
#include "diffeo/shape/statistics/batch.hpp"
#include "diffeo/shape/statistics/completion.hpp"
#include "diffeo/workflows/collections.hpp"

namespace diffeo::workflows {
namespace {

double median_smoothing(const shape::SequenceMean& mean) {
  std::vector<double> widths;
  widths.reserve(mean.matches.size());
  for (const shape::Alignment& match : mean.matches) widths.push_back(match.smoothing[1]);
  std::ranges::sort(widths);
  return widths[widths.size() / 2];
}

/// The model's mean as shapes of its kind.
Shapes shapes_of_mean(const io::SavedShapeModel& saved) {
  if (const auto* mean = std::get_if<io::MeanMotion>(&saved.mean)) {
    return {Motions{{mean->motion}, mean->joints}};
  }
  const auto& mean = std::get<io::MeanCurve>(saved.mean);
  return {io::Curves{{mean.curve}, {"the model's mean"}, mean.columns}};
}

/// Leaves of each motion the frames that it shares with the first.
Result<void> cut_to_the_first(Motions& set, shape::Extent extent,
                              const shape::AlignOptions& options) {
  const auto cut = [&, single = for_one_pair(options)](Index k) -> Result<void> {
    shape::Motion& motion = set.motions[k + 1];
    DIFFEO_ASSIGN(const auto match,
                  shape::align(set.motions[0], motion, single, set.joints, extent));
    const auto last = static_cast<double>(motion.size() - 1);
    motion = shape::trimmed(motion, std::lround(match.on_b.start * last),
                            std::lround(match.on_b.end * last));
    return {};
  };
  return shape::for_each_until_error(std::ssize(set.motions) - 1, options.threads, {}, "", cut);
}

/// With free ends, a curve that falls short of the mean is continued as that is.
shape::Curve completed_by(const shape::Curve& mean, shape::Curve curve,
                          const shape::AlignOptions& options) {
  if (options.free == shape::Free::none || mean.times.size() == 0) return curve;
  const bool timed = curve.times.size() > 0;
  if (!timed) curve.times = shape::uniform_times(curve.size()) * (curve.size() - 1);
  const bool lasts = duration_of(curve) >= 0.999 * duration_of(mean);
  if (lasts && (timed || length(curve) >= 0.9 * length(mean))) return curve;
  const bool within = curve.times[0] >= mean.times[0] &&
                      curve.times[curve.size() - 1] <= mean.times[mean.size() - 1];
  return complete(curve, mean, options, {.shares_times = timed && within}).curve;
}

/// Joined to the mean, shapes get its order of coordinates and its joints. Each is smoothed on its
/// own evidence, so that no score depends on the other shapes.
Result<shape::Collection> collection_for(const io::SavedShapeModel& saved, const Shapes& shapes) {
  DIFFEO_ASSIGN(Shapes all, joined(shapes_of_mean(saved), shapes));
  shape::AlignOptions options = saved.model.align;
  if (auto* set = std::get_if<io::Curves>(&all.set)) {
    DIFFEO_TRY(shape::check_all(set->curves, options));
    for (shape::Curve& curve : std::span(set->curves).subspan(1)) {
      curve = completed_by(set->curves[0], shape::smoothed(curve, options).curve, options);
    }
    options.smooth = 0;
  }
  if (auto* set = std::get_if<Motions>(&all.set)) {
    options.free = shape::Free::none;
    set->extent = shape::Extent::whole;
    DIFFEO_TRY(cut_to_the_first(*set, std::get<Motions>(shapes.set).extent, options));
  }
  DIFFEO_ASSIGN(shape::Collection collection, collection_of(all, options));
  collection.sequences.erase(collection.sequences.begin());
  if (collection.has_levels()) collection.starts = collection.starts.tail(collection.size()).eval();
  return collection;
}

shape::MotionMean mean_motion(const shape::ShapeModel& model, const io::MeanMotion& saved) {
  shape::MotionMean mean{{}, saved.motion, {}, saved.joints, saved.size};
  mean.sequence = model.mean;
  return mean;
}

shape::Curve placed_like(const shape::Curve& rebuilt, const shape::ShapeModel& model,
                         const shape::Curve& mean) {
  shape::Curve curve(evaluate(rebuilt, model.mean.times), mean.times);
  if (model.has_levels) return curve;
  if (model.align.scale) curve.points *= length(mean);
  if (model.align.closed) curve.points.bottomRows(1) = curve.points.topRows(1);
  curve.points.rowwise() += (mean.points - curve.points).colwise().mean().eval();
  return curve;
}

}  // namespace

Result<void> check_components(const Shapes& shapes, Index components) {
  if (components > 0 && std::holds_alternative<io::Surfaces>(shapes.set)) {
    return fail_field("components", " is for curves, not surfaces or images");
  }
  if (components < std::max<Index>(shapes.size(), 1)) return {};
  return fail_field("components", " is ", components, "; it must be from 0 to ", shapes.size() - 1,
                    ", one less than the number of shapes");
}

Result<Modelled> fit_model(const Shapes& shapes, const Mean& mean, shape::ModelOptions options) {
  const shape::SequenceMean* found = sequence_mean(mean);
  if (found == nullptr) return fail("surfaces and images have no shape model");
  // Outlines may have been traced on pixels, which takes more than a width.
  const double width = median_smoothing(*found);
  if (!options.align.smooth && (width == 0 || found->sequence.dimension() == 1)) {
    options.align.smooth = width;
  }
  options.align.penalty = found->penalty;
  options.align.band = found->band;

  io::SavedShapeModel saved{{.align = options.align}};
  if (const auto* motion = std::get_if<shape::MotionMean>(&mean)) {
    saved.mean = io::MeanMotion{motion->motion, motion->joints, motion->size};
  } else {
    saved.mean = io::MeanCurve{std::get<shape::CurveMean>(mean).curve,
                               std::get<io::Curves>(shapes.set).columns};
  }
  DIFFEO_ASSIGN(const shape::Collection collection, collection_for(saved, shapes));
  DIFFEO_ASSIGN(auto fitted, shape::fit_model(collection, found->sequence, options));
  saved.model = std::move(fitted.model);
  return Modelled{std::move(saved), std::move(fitted.scored)};
}

Result<shape::Scored> project(const io::SavedShapeModel& saved, const Shapes& shapes,
                              const shape::PairOptions& options) {
  io::SavedShapeModel here = saved;
  here.model.align.threads = options.threads;
  here.model.align.progress = options.progress;
  DIFFEO_ASSIGN(const shape::Collection collection, collection_for(here, shapes));
  return shape::project(here.model, collection);
}

Result<Shapes> generate(const io::SavedShapeModel& saved, const Matrix<double>& scores) {
  const shape::ShapeModel& model = saved.model;
  if (scores.size() == 0 || !scores.allFinite()) return fail("the scores must be finite numbers");
  if (scores.cols() > model.components()) {
    return fail("there are ", scores.cols(), " scores in a row, but the model has ",
                model.components(), " components");
  }
  const auto* motion = std::get_if<io::MeanMotion>(&saved.mean);
  const auto* curve = std::get_if<io::MeanCurve>(&saved.mean);
  io::Curves curves;
  Motions motions;
  RowVector<double> row = RowVector<double>::Zero(model.components());
  for (Index k = 0; k < scores.rows(); ++k) {
    row.head(scores.cols()) = scores.row(k);
    const shape::Curve rebuilt = shape::rebuild(model, row);
    DIFFEO_TRY(validate(rebuilt, "the shape of row " + std::to_string(k)));
    if (motion != nullptr) {
      const shape::MotionMean mean = mean_motion(model, *motion);
      motions.motions.push_back(moved_to(mean, srv(rebuilt)));
      motions.motions.back().name = std::to_string(k);
    } else {
      curves.curves.push_back(placed_like(rebuilt, model, curve->curve));
      curves.names.push_back(std::to_string(k));
    }
  }
  if (motion != nullptr) return Shapes{Motions{std::move(motions.motions), motion->joints}};
  curves.columns = curve->columns;
  return Shapes{std::move(curves)};
}

Result<Matrix<double>> read_scores(const Path& path) {
  DIFFEO_ASSIGN(io::SampleTable table, io::read_sample_table({&path, 1}));
  std::vector<Index> columns;
  for (;;) {
    const auto found =
        std::ranges::find(table.names, "component_" + std::to_string(columns.size() + 1));
    if (found == table.names.end()) break;
    columns.push_back(found - table.names.begin());
  }
  const auto is_score = [](const std::string& name) { return name.starts_with("component_"); };
  if (std::ranges::any_of(table.reading.left_out, is_score) ||
      std::ranges::count_if(table.names, is_score) > std::ssize(columns)) {
    return fail(path.string(), ": the column component_", columns.size() + 1, " has no scores");
  }
  Matrix<double> scores = std::move(table.values);
  if (!columns.empty()) scores = scores(Eigen::seqN(0, scores.rows()), columns).eval();
  for (Index k = 0; k < scores.rows(); ++k) {
    if (!scores.row(k).allFinite()) return fail(path.string(), ": row ", k, " lacks a score");
  }
  return scores;
}

}  // namespace diffeo::workflows
