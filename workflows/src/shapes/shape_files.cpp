#include "diffeo/io/motion.hpp"
#include "shapes/kind.hpp"
#include "shapes/numbered.hpp"

namespace diffeo::workflows {
namespace {

Result<void> write_plot(const Shapes& shapes, const auto& result, const Path& path) {
  if (path.empty()) return {};
  return write_picture(path, plot(shapes, result, medium_of(path)));
}

}  // namespace

Result<void> check_files(const Shapes& shapes, const ShapeFiles& files) {
  const Kind::Description kind = kind_of(shapes)->description();
  const std::string name(kind.name);
  DIFFEO_TRY(check_format(files.plot, kind.plot_formats, "a plot of " + name));
  for (const Path& path : {files.output, files.aligned}) {
    DIFFEO_TRY(check_format(path, kind.shape_formats, "a file of " + name));
    if (io::is_motion_file(path)) DIFFEO_TRY(check_motion_files({path}, shapes.reading));
  }
  // Only a mean has both.
  if (std::holds_alternative<io::Surfaces>(shapes.set) && !files.warp.empty() &&
      !files.output.empty()) {
    return fail_field("warp", " is not available for a mean of ", name);
  }
  return {};
}

Result<void> write(const Shapes& pair, const ShapeAlignment& match, const ShapeFiles& files) {
  if (const auto* found = std::get_if<shape::Alignment>(&match); found && !files.warp.empty()) {
    io::Table knots{.names = {"t", "s"}, .values = Matrix<double>(found->warp.size(), 2)};
    knots.values << found->warp.t, found->warp.s;
    DIFFEO_TRY(io::write_table(files.warp, knots));
  }
  DIFFEO_TRY(kind_of(pair)->write(match, files));
  return write_plot(pair, match, files.plot);
}

Result<Numbered> write(const Shapes& pair, const ShapePath& path, const ShapeFiles& files) {
  DIFFEO_ASSIGN(Numbered numbered, kind_of(pair)->write(path, files));
  DIFFEO_TRY(write_plot(pair, path, files.plot));
  return numbered;
}

Result<Numbered> write(const Shapes& shapes, const Mean& mean, const ShapeFiles& files) {
  DIFFEO_ASSIGN(Numbered numbered, kind_of(shapes)->write(mean, files));
  if (const shape::SequenceMean* found = sequence_mean(mean)) {
    if (!files.warp.empty()) DIFFEO_TRY(io::write_table(files.warp, warps_in_time(shapes, mean)));
    if (!files.scores.empty()) {
      DIFFEO_TRY(io::write_table(files.scores, score_table(shapes, found->components.scores)));
    }
  }
  DIFFEO_TRY(write_plot(shapes, mean, files.plot));
  return numbered;
}

}  // namespace diffeo::workflows
