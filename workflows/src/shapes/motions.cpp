// Motions as a kind of shape.
#include <fmt/format.h>

#include "diffeo/io/grid_plots.hpp"
#include "diffeo/io/motion.hpp"
#include "shapes/kind.hpp"
#include "shapes/numbered.hpp"

namespace diffeo::workflows {
namespace {

shape::Motion labelled(shape::Motion motion, std::string name) {
  motion.name = std::move(name);
  return motion;
}

class MotionKind final : public Kind {
 public:
  MotionKind(const Motions& set, const Reading& reading) : set_(set), reading_(reading) {}

  Description description() const override { return {"motions", ".bvh .amc", ".svg .html"}; }

  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    names.reserve(set_.motions.size());
    for (const shape::Motion& motion : set_.motions) names.push_back(motion.name);
    return names;
  }

  Result<ShapeAlignment> align(const shape::AlignOptions& options) const override {
    DIFFEO_ASSIGN(ShapeAlignment match, shape::align(a(), b(), options, set_.joints, set_.extent));
    return match;
  }

  Result<ShapePath> interpolate(const shape::InterpolateOptions& options) const override {
    DIFFEO_ASSIGN(shape::MotionPath path,
                  shape::interpolate(a(), b(), options, set_.joints, set_.extent));
    for (Index step = 0; step < options.steps; ++step) {
      path.motions[step].name = fmt::format("{:.0f} %", 100.0 * step / (options.steps - 1));
    }
    path.motions.front().name = a().name;
    path.motions.back().name = b().name;
    return ShapePath(std::move(path));
  }

  Result<Mean> mean(const shape::MeanOptions& options) const override {
    DIFFEO_ASSIGN(Mean found, shape::karcher_mean(set_.motions, options, set_.joints, set_.extent));
    return found;
  }

  Result<shape::PairFunction> pair_distance(const shape::AlignOptions& options) const override {
    return shape::pair_distance(set_.motions, options, set_.joints, set_.extent);
  }

  Result<std::vector<double>> smoothing(const shape::AlignOptions& options) const override {
    return shape::smoothing_widths(set_.motions, options, set_.joints);
  }

  Picture plot(const ShapeAlignment& result, Medium medium) const override {
    const auto& match = std::get<shape::Alignment>(result);
    const std::array shown = {a(), aligned(match), b()};
    Picture picture = plot_motions(shown, fmt::format("Distance {:.4g}", match.distance), medium);
    if (auto* figure = std::get_if<io::Figure>(&picture); figure && match.grid) {
      io::add_grid_panels(*figure, *match.grid);
    }
    return picture;
  }

  Picture plot(const ShapePath& path, Medium medium) const override {
    return plot_motions(std::get<shape::MotionPath>(path).motions, "Path", medium);
  }

  Picture plot(const Mean& result, Medium medium) const override {
    const auto& found = std::get<shape::MotionMean>(result);
    std::vector<shape::Motion> shown = {labelled(found.motion, "mean")};
    for (Index k = 0; k < std::min<Index>(found.components.explained.size(), 3); ++k) {
      for (const int deviations : {-2, 2}) {
        shown.push_back(labelled(shape::mode_motion(found, k, deviations),
                                 fmt::format("component {}, {:+} sd", k + 1, deviations)));
      }
    }
    return plot_motions(shown, fmt::format("Mean of {} motions", found.aligned.size()), medium);
  }

  Result<void> write(const ShapeAlignment& match, const ShapeFiles& files) const override {
    if (files.aligned.empty()) return {};
    return io::write_motion(files.aligned, aligned(std::get<shape::Alignment>(match)));
  }

  Result<Numbered> write(const ShapePath& path, const ShapeFiles& files) const override {
    const std::vector<shape::Motion>& steps = std::get<shape::MotionPath>(path).motions;
    return write_numbered(files.output, steps, step_suffixes(steps.size()), reading_);
  }

  Result<Numbered> write(const Mean& result, const ShapeFiles& files) const override {
    const auto& found = std::get<shape::MotionMean>(result);
    if (!files.output.empty()) DIFFEO_TRY(io::write_motion(files.output, found.motion));
    return write_numbered(files.aligned, found.aligned, named_suffixes(names()), reading_);
  }

 private:
  const shape::Motion& a() const { return set_.motions[0]; }
  const shape::Motion& b() const { return set_.motions[1]; }

  shape::Motion aligned(const shape::Alignment& match) const {
    return labelled(shape::aligned_motion(a(), b(), match), b().name + ", aligned");
  }

  const Motions& set_;
  const Reading& reading_;
};

}  // namespace

std::unique_ptr<Kind> motion_kind(const Motions& set, const Reading& reading) {
  return std::make_unique<MotionKind>(set, reading);
}

}  // namespace diffeo::workflows
