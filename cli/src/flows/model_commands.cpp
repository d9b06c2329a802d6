// The commands that use a saved flow.
#include "diffeo/flows/interpolate.hpp"
#include "diffeo/io/flow_plots.hpp"
#include "diffeo/io/table.hpp"
#include "flows/commands.hpp"
#include "flows/model_samples.hpp"

namespace diffeo::cli {
namespace {

Vector<double> row_numbers(Index count) {
  return Vector<double>::LinSpaced(count, 0, static_cast<double>(count - 1));
}

class ModelCommand : public Command {
 protected:
  void declare(Options& options) final {
    options.input("MODEL", model_path_, "From diffeo flow fit").required();
    declare_own(options);
  }

  Result<Summary> run(Context& context) final {
    DIFFEO_ASSIGN(const io::FlowModel model, io::load_flow(model_path_));
    DIFFEO_TRY(check_motion_outputs(model.format, context));
    return use(model, context);
  }

  virtual void declare_own(Options& options) = 0;
  virtual Result<Summary> use(const io::FlowModel& model, Context& context) = 0;

  Path model_path_;
  Path output_;
  Path plot_;
};

class FlowScoreCommand final : public ModelCommand {
  Help help() const override {
    return {"flow score", "The log-density of each sample, in nats",
            "diffeo flow score moons.safetensors fresh.csv -o scores.csv"};
  }

  void declare_own(Options& options) override {
    options.input("DATA", data_.inputs, "Tables or arrays of samples, or motions").required();
    options.output("-o,--output", output_, "A log-density for each sample", kTableFormats);
    options.output("--plot", plot_, "The samples and their log-densities", ".svg");
    options.value("--tolerance", "X", &density_.accuracy.tolerance, "Of the ODE solver");
    options.value("--repeats", "N", &density_.repeats,
                  "Estimates to average, where scores are not exact");
    options.flag("--exact", exact_, "Never estimate, however long it takes");
    data_.declare_skeleton(options);
  }

  Result<void> validate() const override {
    DIFFEO_TRY(data_.validate());
    return flows::validate(density_);
  }

  Result<Summary> use(const io::FlowModel& model, Context& context) override {
    DIFFEO_ASSIGN(const Samples data, read_samples_for(model.format, data_, context));
    if (exact_) density_.accuracy.log_determinant = flows::LogDeterminant::exact;
    DIFFEO_ASSIGN(const flows::Scores scores, context.timed([&] {
      return in_inputs(data_, log_density(model.flow, data.rows, context.configured(density_)));
    }));
    const Index count = data.rows.rows();
    Summary summary;
    summary.add("samples", count)
        .add("mean_log_density", scores.log_density.mean())
        .add("exact", !is_estimated(model.flow.layers, model.flow.shape, density_.accuracy));
    io::Table table{.names = {"log_density"}, .values = scores.log_density};
    if (scores.standard_error.size() > 0) {
      summary.add("standard_error", scores.standard_error.norm() / static_cast<double>(count));
      table.names.emplace_back("standard_error");
      table.values.conservativeResize(count, 2);
      table.values.col(1) = scores.standard_error;
    }
    if (!output_.empty()) DIFFEO_TRY(io::write_table(output_, table, context.threads));
    if (!plot_.empty()) {
      io::Figure figure;
      const io::FlowPlot view(model, data.rows, context.threads);
      view.scatter(view.add_density(figure, "Samples"), data.rows);
      io::add_log_density_axes(figure, "row")
          .points(row_numbers(count), scores.log_density, {.width = 0.8});
      DIFFEO_TRY(io::write_svg(plot_, figure));
    }
    return summary;
  }

  SampleArguments data_;
  flows::DensityOptions density_;
  bool exact_ = false;
};

class FlowSampleCommand final : public ModelCommand {
  Help help() const override {
    return {"flow sample", "Draw new samples from a flow",
            "diffeo flow sample moons.safetensors -n 1000 -o fresh.csv"};
  }

  void declare_own(Options& options) override {
    options.value("-n,--count", "N", &count_, "How many").required();
    options.output("-o,--output", output_, "The samples", kSampleFormats).required();
    options.output("--plot", plot_, "The samples; of motions, .html plays them", ".svg .html");
  }

  Result<void> validate() const override {
    if (count_ < 1) return fail("-n is ", count_, "; it must be positive");
    return {};
  }

  Result<Summary> use(const io::FlowModel& model, Context& context) override {
    DIFFEO_ASSIGN(const Matrix<double> rows, context.timed([&] {
      return flows::sample(model.flow, count_, context.configured(flows::DensityOptions()));
    }));
    DIFFEO_TRY(write_samples_of(model.format, output_, rows, context.threads));
    if (!plot_.empty() && model.format.layout) {
      DIFFEO_TRY(plot_motions(*model.format.layout, plot_, rows, "sample"));
    } else if (!plot_.empty()) {
      io::Figure figure;
      const io::FlowPlot view(model, rows, context.threads);
      view.scatter(view.add_density(figure, "Samples"), rows);
      DIFFEO_TRY(io::write_svg(plot_, figure));
    }
    return Summary().add("samples", count_).add("dimension", rows.cols());
  }

  Index count_ = 0;
};

class FlowInterpolateCommand final : public ModelCommand {
  Help help() const override {
    return {"flow interpolate", "A path through two or more samples",
            "diffeo flow interpolate moons.safetensors ends.csv -o path.csv --path dense"};
  }

  void declare_own(Options& options) override {
    options.input("ENDS", ends_.inputs, "The samples; of motions, a frame or window of each")
        .required();
    options.output("-o,--output", output_, "The samples along the path", kSampleFormats).required();
    options.output("--plot", plot_, "The path and its log-density; of motions, the poses",
                   ".svg .html");
    options.value("--steps", "K", &path_.steps, "Samples from one end to the next, both included");
    options.choice("--path", path_.kind, {"latent", "linear", "dense"}, "Straight in which sense");
    options.value("--power", "X", &path_.power,
                  "How much a dense path shuns low density [1 / sqrt(dimension)]");
    ends_.declare_skeleton(options);
  }

  Result<void> validate() const override {
    DIFFEO_TRY(ends_.validate());
    return flows::validate(path_);
  }

  Result<Summary> use(const io::FlowModel& model, Context& context) override {
    DIFFEO_ASSIGN(const Samples data, read_samples_for(model.format, ends_, context));
    const Matrix<double> ends = ends_of(data);
    DIFFEO_ASSIGN(const flows::Path path, context.timed([&] {
      return in_inputs(ends_, interpolate(model.flow, ends, context.configured(path_)));
    }));
    DIFFEO_TRY(write_samples_of(model.format, output_, path.points, context.threads));
    const Vector<double>& log_densities = path.scores.log_density;
    if (!plot_.empty() && model.format.layout) {
      DIFFEO_TRY(plot_motions(*model.format.layout, plot_, path.points, "step"));
    } else if (!plot_.empty()) {
      io::Figure figure;
      const io::FlowPlot view(model, path.points, context.threads);
      const io::Style style{.color = io::palette(1)};
      view.add_density(figure, "Path")
          .line(view.project(path.points), style)
          .points(view.project(ends), style);
      io::add_log_density_axes(figure, "step")
          .line(row_numbers(log_densities.size()), log_densities);
      DIFFEO_TRY(io::write_svg(plot_, figure));
    }
    Summary summary;
    summary.add("samples", path.points.rows())
        .add("mean_log_density", log_densities.mean())
        .add("min_log_density", log_densities.minCoeff())
        .add_detail("log_density", log_densities);
    if (path.scores.standard_error.size() > 0)
      summary.add_detail("standard_error", path.scores.standard_error);
    return summary;
  }

  /// Several motion files are one end each: the first sample that it holds.
  Matrix<double> ends_of(const Samples& data) const {
    if (data.input.empty() || ends_.inputs.size() == 1) return data.rows;
    std::vector<Index> firsts;
    for (Index i = 0; i < data.rows.rows(); ++i) {
      if (i == 0 || data.input[i] != data.input[i - 1]) firsts.push_back(i);
    }
    return data.rows(firsts, Eigen::seqN(0, data.rows.cols()));
  }

  SampleArguments ends_;
  flows::PathOptions path_;
};

}  // namespace

std::unique_ptr<Command> flow_score_command() { return std::make_unique<FlowScoreCommand>(); }
std::unique_ptr<Command> flow_sample_command() { return std::make_unique<FlowSampleCommand>(); }
std::unique_ptr<Command> flow_interpolate_command() {
  return std::make_unique<FlowInterpolateCommand>();
}

}  // namespace diffeo::cli
