// Curves and functions as a kind of shape.
#include "diffeo/io/curve_plots.hpp"
#include "diffeo/io/curves.hpp"
#include "shapes/results.hpp"

namespace diffeo::cli {
namespace {

class CurveSet final : public ShapeSet {
 public:
  explicit CurveSet(io::Curves set) : set_(std::move(set)) {}

  Kind kind() const override { return {"curves", kTableFormats, ".svg"}; }
  std::vector<std::string> names() const override { return set_.names; }

  Result<Summary> align(const shape::AlignOptions& options, const ShapeOutputs& outputs,
                        Context& context) const override {
    const shape::Curve& a = set_.curves[0];
    const shape::Curve& b = set_.curves[1];
    DIFFEO_ASSIGN(const auto match, context.timed([&] { return shape::align(a, b, options); }));
    DIFFEO_TRY(write_warp(outputs, match.warp));
    if (!outputs.aligned.empty()) {
      DIFFEO_TRY(io::write_curve(outputs.aligned, shape::aligned_curve(a, b, match), set_.columns));
    }
    if (!outputs.plot.empty()) {
      DIFFEO_TRY(io::write_svg(outputs.plot, io::plot_alignment(a, b, match, set_.names)));
    }
    return summarize(match, options);
  }

  Result<Summary> interpolate(const shape::InterpolateOptions& options, const ShapeOutputs& outputs,
                              Context& context) const override {
    DIFFEO_ASSIGN(shape::Interpolation path, context.timed([&] {
      return shape::interpolate(set_.curves[0], set_.curves[1], options);
    }));
    io::Curves steps{.curves = std::move(path.curves), .columns = set_.columns};
    for (std::size_t k = 0; k < steps.curves.size(); ++k) steps.names.push_back(std::to_string(k));
    DIFFEO_TRY(io::write_curves(outputs.output, steps, "step"));
    if (!outputs.plot.empty()) {
      DIFFEO_TRY(io::write_svg(outputs.plot, io::plot_path(steps.curves, set_.names)));
    }
    return summarize(path.match, options);
  }

  Result<shape::PairFunction> pair_distance(const shape::AlignOptions& options) const override {
    return shape::pair_distance(set_.curves, options);
  }

  Result<Summary> mean(const shape::MeanOptions& options, const ShapeOutputs& outputs,
                       Context& context) const override {
    DIFFEO_ASSIGN(const shape::CurveMean mean,
                  context.timed([&] { return shape::karcher_mean(set_.curves, options); }));
    DIFFEO_TRY(io::write_curve(outputs.output, mean.curve, set_.columns));
    if (!outputs.aligned.empty()) {
      DIFFEO_TRY(
          io::write_curves(outputs.aligned, {mean.aligned, set_.names, set_.columns}, "shape"));
    }
    const bool timed = mean.curve.times.size() > 0 && !options.align.closed;
    DIFFEO_TRY(timed ? write_mean_tables(outputs, mean, set_.names, mean.curve.times, time_spans())
                     : write_mean_tables(outputs, mean, set_.names));
    if (!outputs.plot.empty()) {
      DIFFEO_TRY(io::write_svg(outputs.plot, io::plot_mean(set_.curves, mean)));
    }
    return summarize(mean);
  }

 private:
  Matrix<double> time_spans() const {
    Matrix<double> spans(set_.curves.size(), 2);
    for (Index k = 0; k < spans.rows(); ++k) {
      const Vector<double>& times = set_.curves[k].times;
      spans.row(k) << times[0], times[times.size() - 1];
    }
    return spans;
  }

  io::Curves set_;
};

}  // namespace

ShapeSetResult read_curve_set(const ShapeArguments& arguments, const Context& context) {
  DIFFEO_ASSIGN(io::Curves set,
                io::read_curves(arguments.inputs, {.each_column = arguments.each_column,
                                                   .threads = context.threads}));
  return std::unique_ptr<ShapeSet>(std::make_unique<CurveSet>(std::move(set)));
}

}  // namespace diffeo::cli
