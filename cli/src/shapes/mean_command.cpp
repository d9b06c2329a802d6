#include <utility>

#include "shapes/commands.hpp"
#include "shapes/shape_set.hpp"

namespace diffeo::cli {
namespace {

class MeanCommand final : public Command {
  Help help() const override {
    return {"mean", "Find the Karcher mean of shapes, and their main modes of variation",
            "diffeo mean growth.csv --each-column -o mean.csv --components 3 --plot modes.svg"};
  }

  void declare(Options& options) override {
    options.input("INPUT", arguments_.inputs, "Shapes of one kind").required();
    options.output("-o,--output", outputs_.output, "The mean", kShapeFormats).required();
    options.output("--aligned", outputs_.aligned, "The shapes, aligned to it", kShapeFormats);
    options.output("--warp", outputs_.warp, "Their warps, one column each", kTableFormats);
    options.output("--scores", outputs_.scores, "Their scores on the components", kTableFormats);
    options.output("--plot", outputs_.plot, "A picture of the mean and the modes", kPlotFormats);
    options.heading("The mean");
    options.value("--components", "K", &mean_.components, "Principal components to find");

    options.value("--tolerance", "X", &mean_.tolerance, "Stop when the variance falls by less");
    arguments_.declare(options);
  }

  Result<void> validate() const override {
    DIFFEO_TRY(shape::validate(mean_));
    if (!outputs_.scores.empty() && mean_.components == 0)
      return fail("--scores needs --components");
    return shape::validate(arguments_.align);
  }

  Result<Summary> run(Context& context) override {
    DIFFEO_ASSIGN(const auto shapes, read_shapes(arguments_, outputs_, context));
    mean_.align = context.configured(arguments_.align);
    // Here --iterations counts rounds of aligning and averaging, as the summary does.
    if (mean_.align.iterations > 0) mean_.iterations = std::exchange(mean_.align.iterations, 0);
    return shapes->mean(mean_, outputs_, context);
  }

  ShapeArguments arguments_{.has_rounds = true};
  ShapeOutputs outputs_;
  shape::MeanOptions mean_;
};

}  // namespace

std::unique_ptr<Command> mean_command() { return std::make_unique<MeanCommand>(); }

}  // namespace diffeo::cli
