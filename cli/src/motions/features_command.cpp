#include "diffeo/io/motion.hpp"
#include "motions/arguments.hpp"
#include "samples.hpp"

namespace diffeo::cli {
namespace {

class FeaturesCommand final : public Command {
  Help help() const override {
    return {"features", "Write the joint angles of motions as a table",
            "diffeo features walks/*.amc --frames 10 --rate 10 -o first_seconds.npy"};
  }

  void declare(Options& options) override {
    options.input("MOTION", arguments_.inputs, "AMC or BVH files").required();
    options.output("-o,--output", output_, "Degrees; a row for each frame or window", kTableFormats)
        .required();
    arguments_.declare(options);
  }

  Result<void> validate() const override {
    for (const Path& input : arguments_.inputs) {
      DIFFEO_TRY(check_format(input, ".amc .bvh", "MOTION"));
    }
    return arguments_.validate();
  }

  Result<Summary> run(Context& context) override {
    DIFFEO_ASSIGN(const Samples samples,
                  context.timed([&] { return read_samples(arguments_, context); }));
    DIFFEO_TRY(write_samples(output_, samples, context.threads));
    return Summary()
        .add("motions", arguments_.inputs.size())
        .add("rows", samples.rows.rows())
        .add("angles", samples.names.size())
        .add_detail("names", samples.names);
  }

  SampleArguments arguments_;
  Path output_;
};

}  // namespace

std::unique_ptr<Command> features_command() { return std::make_unique<FeaturesCommand>(); }

}  // namespace diffeo::cli
