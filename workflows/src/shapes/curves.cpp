// Curves and functions as a kind of shape.
#include "diffeo/core/parallel.hpp"
#include "diffeo/io/curve_plots.hpp"
#include "diffeo/shape/curve/smooth.hpp"
#include "shapes/kind.hpp"

namespace diffeo::workflows {
namespace {

class CurveKind final : public Kind {
 public:
  explicit CurveKind(const io::Curves& set) : set_(set) {}

  Description description() const override { return {"curves", kTableFormats, ".svg"}; }
  std::vector<std::string> names() const override { return set_.names; }

  Result<ShapeAlignment> align(const shape::AlignOptions& options) const override {
    DIFFEO_ASSIGN(ShapeAlignment match, shape::align(a(), b(), options));
    return match;
  }

  Result<ShapePath> interpolate(const shape::InterpolateOptions& options) const override {
    DIFFEO_ASSIGN(ShapePath path, shape::interpolate(a(), b(), options));
    return path;
  }

  Result<Mean> mean(const shape::MeanOptions& options) const override {
    DIFFEO_ASSIGN(Mean found, shape::karcher_mean(set_.curves, options));
    return found;
  }

  Result<shape::PairFunction> pair_distance(const shape::AlignOptions& options) const override {
    return shape::pair_distance(set_.curves, options);
  }

  Result<std::vector<double>> smoothing(const shape::AlignOptions& options) const override {
    std::vector<double> widths(set_.curves.size());
    parallel_for(std::ssize(widths), options.threads,
                 [&](Index k, int) { widths[k] = shape::smoothed(set_.curves[k], options).width; });
    return widths;
  }

  Picture plot(const ShapeAlignment& match, Medium /*medium*/) const override {
    return io::plot_alignment(a(), b(), std::get<shape::Alignment>(match), set_.names);
  }

  Picture plot(const ShapePath& path, Medium /*medium*/) const override {
    return io::plot_path(std::get<shape::Interpolation>(path).curves, set_.names);
  }

  Picture plot(const Mean& found, Medium /*medium*/) const override {
    return io::plot_mean(set_.curves, std::get<shape::CurveMean>(found));
  }

  Result<void> write(const ShapeAlignment& match, const ShapeFiles& files) const override {
    if (files.aligned.empty()) return {};
    const shape::Curve aligned = shape::aligned_curve(a(), b(), std::get<shape::Alignment>(match));
    return io::write_curve(files.aligned, aligned, set_.columns);
  }

  Result<Numbered> write(const ShapePath& path, const ShapeFiles& files) const override {
    io::Curves steps{.curves = std::get<shape::Interpolation>(path).curves,
                     .columns = set_.columns};
    for (std::size_t k = 0; k < steps.curves.size(); ++k) steps.names.push_back(std::to_string(k));
    if (!files.output.empty()) DIFFEO_TRY(io::write_curves(files.output, steps, "step"));
    return Numbered();
  }

  Result<Numbered> write(const Mean& result, const ShapeFiles& files) const override {
    const auto& found = std::get<shape::CurveMean>(result);
    // Curves that came without times get none, so that the results read back like them.
    const bool timed =
        std::ranges::any_of(set_.curves, [](const auto& c) { return c.times.size() > 0; });
    const auto as_written = [&](const shape::Curve& curve) {
      return timed ? curve : shape::Curve(curve.points);
    };
    if (!files.output.empty())
      DIFFEO_TRY(io::write_curve(files.output, as_written(found.curve), set_.columns));
    if (!files.aligned.empty()) {
      io::Curves aligned{.names = set_.names, .columns = set_.columns};
      for (const shape::Curve& curve : found.aligned) aligned.curves.push_back(as_written(curve));
      DIFFEO_TRY(io::write_curves(files.aligned, aligned, "shape"));
    }
    return Numbered();
  }

 private:
  const shape::Curve& a() const { return set_.curves[0]; }
  const shape::Curve& b() const { return set_.curves[1]; }

  const io::Curves& set_;
};

}  // namespace

std::unique_ptr<Kind> curve_kind(const io::Curves& set) { return std::make_unique<CurveKind>(set); }

}  // namespace diffeo::workflows
