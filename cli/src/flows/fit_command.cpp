#include "diffeo/flows/density.hpp"
#include "diffeo/io/flow_plots.hpp"
#include "diffeo/io/table.hpp"
#include "flows/architecture_arguments.hpp"
#include "flows/commands.hpp"
#include "flows/interrupt.hpp"
#include "flows/model_samples.hpp"

namespace diffeo::cli {
namespace {

class FlowFitCommand final : public Command {
  Help help() const override {
    return {"flow fit", "Learn the density of samples with a normalizing flow",
            "diffeo flow fit moons.csv -o moons.safetensors --plot fit.svg"};
  }

  void declare(Options& options) override {
    options.input("DATA", data_.inputs, "Tables or arrays of samples, or motions").required();
    options.output("-o,--output", output_, "The model", ".safetensors").required();
    options.output("--plot", plot_, "The density, samples and learning curve", ".svg");
    options.input("--weights", weights_, "A table with a weight for each sample");
    model_.declare(options);
    options.heading("Training");
    options.value("--steps", "N", &steps_, "The most steps");
    options.value("--batch", "N", &fit_.batch, "Samples in a step");
    options.value("--learning-rate", "X", &fit_.learning_rate, "Of Adam, at its peak");
    options.value("--validation", "X", &fit_.validation, "The part of the samples held out");
    data_.declare(options);
  }

  Result<void> validate() const override {
    DIFFEO_TRY(data_.validate());
    return flows::validate(fit_options());
  }

  Result<Summary> run(Context& context) override {
    DIFFEO_ASSIGN(const Samples data, read_samples(data_, context));
    DIFFEO_ASSIGN(const Vector<double> weights, read_weights());
    flows::FitOptions options = context.configured(fit_options());
    options.sample_rows = data.rows.cols() / data.shape.back();
    DIFFEO_ASSIGN(const flows::Fit fit, context.timed([&] {
      const PatientInterrupt interrupt(options.progress);
      return in_inputs(data_, flows::fit(data.rows, options, weights));
    }));

    const io::FlowModel model{fit.flow, format_of(data)};
    if (fit.stop == flows::Stop::cancelled) {
      const Path kept = unused_name(output_);
      DIFFEO_TRY(io::save_flow(kept, model));
      return fail("interrupted after ", fit.steps, " steps; the best model so far is in ",
                  kept.string());
    }
    DIFFEO_TRY(io::save_flow(output_, model));
    if (!plot_.empty()) DIFFEO_TRY(plot(model, fit, data.rows, context));
    return summarize(fit, data);
  }

  flows::FitOptions fit_options() const {
    flows::FitOptions options = fit_;
    options.steps = steps_;
    options.architecture = model_.architecture();
    return options;
  }

  Result<Vector<double>> read_weights() const {
    if (weights_.empty()) return Vector<double>();
    DIFFEO_ASSIGN(const io::Table table, io::read_table(weights_));
    if (table.values.cols() != 1) {
      return fail(weights_.string(), ": it has ", table.values.cols(), " columns; weights are one");
    }
    return Vector<double>(table.values);
  }

  Result<void> plot(const io::FlowModel& model, const flows::Fit& fit, const Matrix<double>& data,
                    const Context& context) const {
    const Index count = std::min<Index>(data.rows(), 2000);
    DIFFEO_ASSIGN(
        const Matrix<double> fresh,
        flows::sample(model.flow, count, {.seed = context.seed, .threads = context.threads}));
    io::Figure figure{.title = output_.filename().string()};
    const io::FlowPlot view(model, data, context.threads);
    if (data.cols() == 2) view.add_density(figure, "Density");
    io::Panel& both = data.cols() == 1 ? view.add_density(figure, "Density")
                                       : view.add_axes(figure, "Data and samples");
    view.scatter(both, data, "data");
    view.scatter(both, fresh, "flow");
    io::add_learning_curve(figure, fit.history);
    return io::write_svg(plot_, figure);
  }

  static Summary summarize(const flows::Fit& fit, const Samples& data) {
    Summary summary;
    summary.add("samples", data.rows.rows())
        .add("dimension", data.rows.cols())
        .add("parameters", fit.flow.parameters.size())
        .add("steps", fit.steps)
        .add("best_step", fit.best.step)
        .add("stopped", describe(fit.stop))
        .add("validation_log_density", -fit.best.validation_loss)
        .add("gaussian_log_density", -fit.history.front().validation_loss);
    if (const double bound = contraction_bound(fit.flow); bound > 0)
      summary.add("lipschitz_bound", bound);
    add_positions(summary, "constant_columns", fit.constant_columns);
    add_treatment(summary, fit.rounding_steps, fit.outliers);
    return summary;
  }

  SampleArguments data_;
  Path output_;
  Path plot_;
  Path weights_;
  ArchitectureArguments model_;
  flows::FitOptions fit_;
  Index steps_ = 0;
};

}  // namespace

std::unique_ptr<Command> flow_fit_command() { return std::make_unique<FlowFitCommand>(); }

}  // namespace diffeo::cli
