#include "shapes/kind.hpp"

namespace diffeo::workflows {
namespace {

Result<void> check_surface_options(const Shapes& shapes, const SurfaceOptions& surface) {
  if (std::holds_alternative<io::Surfaces>(shapes.set)) return {};
  constexpr std::string_view kMisplaced = " is for surfaces and images";
  if (surface.boundary) return fail_field("boundary", kMisplaced);
  if (surface.grid != 0) return fail_field("grid", kMisplaced);
  if (surface.loss) return fail_field("loss", kMisplaced);
  if (surface.plain) return fail_field("plain", kMisplaced);
  return {};
}

Result<void> check_pair(const Shapes& shapes, const SurfaceOptions& surface) {
  if (shapes.size() == 2) return check_surface_options(shapes, surface);
  return fail("the inputs hold ", shapes.size(), " ", shapes.kind(), ", but this takes two");
}

}  // namespace

std::unique_ptr<Kind> kind_of(const Shapes& shapes, const SurfaceOptions& surface) {
  if (const auto* curves = std::get_if<io::Curves>(&shapes.set)) return curve_kind(*curves);
  if (const auto* set = std::get_if<Motions>(&shapes.set)) return motion_kind(*set, shapes.reading);
  return surface_kind(std::get<io::Surfaces>(shapes.set), surface);
}

Result<void> check_several(const Shapes& shapes, const SurfaceOptions& surface,
                           std::string_view task) {
  const std::vector<std::string> names = shapes.names();
  if (names.size() > 1) return check_surface_options(shapes, surface);
  if (names.empty()) return fail("there are no shapes, and ", task, " takes two or more");
  const bool table = shapes.kind() == "curves" &&
                     (!shapes.reading.files.empty() || !shapes.reading.columns.empty());
  return fail(names[0], ": this is one shape, and ", task, " takes two or more",
              table ? "; if it holds several, say how: --by, --each-column or --each-row" : "");
}

std::vector<std::string> Shapes::names() const { return kind_of(*this)->names(); }

std::string_view Shapes::kind() const { return kind_of(*this)->description().name; }

Shapes shapes_of(std::vector<shape::Curve> curves) {
  io::Curves set{.curves = std::move(curves)};
  for (std::size_t k = 0; k < set.curves.size(); ++k) set.names.push_back(std::to_string(k));
  return {std::move(set)};
}

Shapes shapes_of(io::Curves set) {
  Shapes shapes{.reading = set.reading, .labels = set.labels};
  shapes.set = std::move(set);
  return shapes;
}

Result<ShapeAlignment> align(const Shapes& pair, const shape::AlignOptions& options,
                             const SurfaceOptions& surface) {
  DIFFEO_TRY(check_pair(pair, surface));
  return kind_of(pair, surface)->align(options);
}

Result<ShapePath> interpolate(const Shapes& pair, const shape::InterpolateOptions& options,
                              const SurfaceOptions& surface) {
  DIFFEO_TRY(check_pair(pair, surface));
  return kind_of(pair, surface)->interpolate(options);
}

Result<Mean> mean(const Shapes& shapes, const shape::MeanOptions& options,
                  const SurfaceOptions& surface) {
  DIFFEO_TRY(check_several(shapes, surface, "a mean"));
  return kind_of(shapes, surface)->mean(options);
}

const shape::SequenceMean* sequence_mean(const Mean& mean) {
  if (const auto* curves = std::get_if<shape::CurveMean>(&mean)) return curves;
  return std::get_if<shape::MotionMean>(&mean);
}

std::vector<double> distances_to(const Mean& mean) {
  const shape::SequenceMean* found = sequence_mean(mean);
  if (found == nullptr) return std::get<shape::SurfaceMean>(mean).distances;
  std::vector<double> distances;
  distances.reserve(found->matches.size());
  for (const shape::Alignment& match : found->matches) distances.push_back(match.distance);
  return distances;
}

io::Table warps_in_time(const Shapes& shapes, const Mean& mean) {
  const shape::SequenceMean* found = sequence_mean(mean);
  if (found == nullptr) return {};
  const auto* curve = std::get_if<shape::CurveMean>(&mean);
  const bool timed = curve && curve->curve.times.size() > 0 && !found->matches[0].closed;
  io::Table warps{.names = shapes.names(),
                  .times = timed ? curve->curve.times : found->sequence.times};
  const Vector<double> at = shape::unit_times({warps.times, warps.times});
  warps.values.resize(at.size(), std::ssize(warps.names));
  for (Index k = 0; k < warps.values.cols(); ++k) {
    auto column = warps.values.col(k);
    column = shape::evaluate(found->matches[k].warp, at);
    if (!timed) continue;
    const Vector<double>& own = std::get<io::Curves>(shapes.set).curves[k].times;
    if (own.size() > 0) column = own[0] + (own[own.size() - 1] - own[0]) * column.array();
  }
  return warps;
}

io::Table score_table(const Shapes& shapes, Matrix<double> scores) {
  io::Table table{.values = std::move(scores), .labels = shapes.names(), .label_name = "shape"};
  for (Index k = 1; k <= table.values.cols(); ++k) {
    table.names.push_back("component_" + std::to_string(k));
  }
  return table;
}

Picture plot(const Shapes& pair, const ShapeAlignment& match, Medium medium) {
  return kind_of(pair)->plot(match, medium);
}

Picture plot(const Shapes& pair, const ShapePath& path, Medium medium) {
  return kind_of(pair)->plot(path, medium);
}

Picture plot(const Shapes& shapes, const Mean& mean, Medium medium) {
  return kind_of(shapes)->plot(mean, medium);
}

}  // namespace diffeo::workflows
