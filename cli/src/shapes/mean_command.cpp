#include "diffeo/workflows/models.hpp"
#include "shapes/arguments.hpp"

namespace diffeo::cli {
namespace {

class MeanCommand final : public ShapeCommand {
  Help help() const override {
    return {"mean", "Find the Karcher mean of shapes, and their main modes of variation",
            "diffeo mean growth.csv --each-column -o mean.csv --components 3 --plot modes.svg"};
  }

  void declare(Options& options) override {
    using workflows::kShapeFormats;
    has_rounds_ = true;
    options.input("INPUT", inputs_.files, "Shapes of one kind").required();
    options.output("-o,--output", files_.output, "The mean", kShapeFormats).required();
    options.output("--aligned", files_.aligned, "The shapes, aligned to it", kShapeFormats);
    options.output("--warp", files_.warp, "Their warps, one column each", kTableFormats);
    options.output("--scores", scores_, "Their scores on the components", kTableFormats);
    options.output("--save", save_, "The model, for diffeo project and generate", ".safetensors");
    options.output("--plot", files_.plot, "The mean and the modes", workflows::kPlotFormats);
    workflows::declare(options, settings_);
    declare_shared(options);
  }

  Result<void> validate() const override {
    DIFFEO_TRY(workflows::validate(settings_));
    if (settings_.components == 0 && (!scores_.empty() || !save_.empty())) {
      return fail(scores_.empty() ? "--save" : "--scores", " needs --components");
    }
    return ShapeCommand::validate();
  }

  Result<Summary> run(Context& context) override {
    DIFFEO_ASSIGN(const auto shapes, read(context));
    DIFFEO_ASSIGN(const workflows::Averaged averaged, context.timed([&] {
      return average(context.options, shapes, settings_, align_, surface_);
    }));
    const workflows::Mean& found = averaged.mean;
    const std::optional<workflows::Modelled>& modelled = averaged.modelled;
    if (modelled) DIFFEO_TRY(write_model(shapes, found, *modelled));
    DIFFEO_ASSIGN(const workflows::Numbered numbered, write(shapes, found, files_));

    Summary summary;
    const auto add_fit = [&](const auto& fit) {
      summary.add("count", shapes.size())
          .add("variance", fit.variance)
          .add("iterations", fit.iterations)
          .add("converged", fit.converged)
          .add_detail("history", fit.history);
    };
    std::visit(add_fit, found);
    if (const shape::SequenceMean* fit = workflows::sequence_mean(found)) {
      std::vector<double> widths;
      std::vector<shape::Stretch> stretches;
      for (const shape::Alignment& match : fit->matches) {
        widths.push_back(match.smoothing[1]);
        stretches.push_back(match.on_b);
      }
      summary.add("smoothing", smoothing_of(widths));
      if (fit->band < 1) summary.add("band", fit->band);
      add_shared_frames(summary, shapes, stretches);
    }
    if (modelled) {
      const shape::ShapeModel& model = modelled->saved.model;
      summary.add("pca", name_in(workflows::kPcas, model.pca));
      if (model.pca == shape::Pca::joint) summary.add("phase_weight", model.phase_weight);
      summary.add("total_variance", model.variance).add("explained", model.explained);
    }
    summary.add_detail("distances", workflows::distances_to(found));
    return numbered.empty() ? summary : summary.add_detail("files", numbered);
  }

  /// Takes over the plot, which gains the modes.
  Result<void> write_model(const workflows::Shapes& shapes, const workflows::Mean& found,
                           const workflows::Modelled& modelled) {
    if (!save_.empty()) DIFFEO_TRY(io::save_shape_model(save_, modelled.saved));
    if (!scores_.empty()) {
      DIFFEO_TRY(io::write_table(scores_, score_table(shapes, modelled.scored.scores)));
    }
    const Path path = std::exchange(files_.plot, {});
    if (path.empty()) return {};
    return workflows::write_picture(path,
                                    plot(shapes, found, modelled, workflows::medium_of(path)));
  }

  workflows::MeanSettings settings_;
  Path scores_;
  Path save_;
};

}  // namespace

Commands mean_commands() { return commands_of<MeanCommand>(); }

}  // namespace diffeo::cli
