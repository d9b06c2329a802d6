// diffeo align and diffeo interpolate.
#include "shapes/commands.hpp"
#include "shapes/shape_set.hpp"

namespace diffeo::cli {
namespace {

/// A command that takes two shapes.
class PairCommand : public Command {
 protected:
  void declare_inputs(Options& options) {
    options.input("A", arguments.inputs[0], "A curve, motion, surface or image").required();
    options.input("B", arguments.inputs[1], "Another of the same kind, to be warped onto A")
        .required();
  }

  Result<void> validate() const override { return shape::validate(arguments.align); }

  ShapeArguments arguments{.inputs = std::vector<Path>(2), .pair = true};
  ShapeOutputs outputs;
};

class AlignCommand final : public PairCommand {
  Help help() const override {
    return {"align", "Find the warp that best matches B to A, and their elastic distance",
            "diffeo align a.csv b.csv --closed --rotation --plot match.svg"};
  }

  void declare(Options& options) override {
    declare_inputs(options);
    options.output("--warp", outputs.warp, "The warp", kTableFormats);
    options.output("--aligned", outputs.aligned, "B at A's sample times", kShapeFormats);
    options.output("--plot", outputs.plot, "A picture of the match", kPlotFormats);
    arguments.declare(options);
  }

  Result<Summary> run(Context& context) override {
    DIFFEO_ASSIGN(const auto shapes, read_shapes(arguments, outputs, context));
    return shapes->align(context.configured(arguments.align), outputs, context);
  }
};

class InterpolateCommand final : public PairCommand {
  Help help() const override {
    return {"interpolate", "Make the shapes on a path from A to B",
            "diffeo interpolate a.csv b.csv -o path.npy --closed --steps 9 --plot path.svg"};
  }

  void declare(Options& options) override {
    declare_inputs(options);
    options.output("-o,--output", outputs.output, "The shapes", kShapeFormats).required();
    options.output("--plot", outputs.plot, "A picture of the path", kPlotFormats);
    options.heading("The path");
    options.value("--steps", "K", &path_.steps, "How many shapes, with both ends");
    options.choice("--path", path_.path, {"geodesic", "aligned", "linear"}, "Its kind");
    options.flag("--hold-pose", path_.hold_pose, "Keep A's place, heading and size all the way");
    arguments.declare(options);
  }

  Result<void> validate() const override {
    DIFFEO_TRY(shape::validate(path_));
    return PairCommand::validate();
  }

  Result<Summary> run(Context& context) override {
    DIFFEO_ASSIGN(const auto shapes, read_shapes(arguments, outputs, context));
    path_.align = context.configured(arguments.align);
    return shapes->interpolate(path_, outputs, context);
  }

  shape::InterpolateOptions path_;
};

}  // namespace

std::unique_ptr<Command> align_command() { return std::make_unique<AlignCommand>(); }
std::unique_ptr<Command> interpolate_command() { return std::make_unique<InterpolateCommand>(); }

}  // namespace diffeo::cli
