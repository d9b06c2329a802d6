#include "diffeo/flows/cluster/mixture_view.hpp"
#include "diffeo/io/mixture.hpp"
#include "flows/commands.hpp"

namespace diffeo::cli {
namespace {

class ExportCommand final : public Command {
  Help help() const override {
    return {"export", "Write a flow or a mixture as constant arrays in a C++ header",
            "diffeo export moons.safetensors -o moons.hpp"};
  }

  void declare(Options& options) override {
    options.input("MODEL", model_, "From diffeo flow fit, or diffeo cluster --save").required();
    options
        .output("-o,--output", output_, "NAME.hpp defines NAME_model::kFlow or kMixture",
                ".hpp .h .hh .hxx")
        .required();
  }

  Result<Summary> run(Context& context) override {
    DIFFEO_ASSIGN(const io::Tensors file, io::read_safetensors(model_));
    const Result<std::string> kind = file.text("diffeo.model");
    return kind && *kind == "mixture" ? write_mixture(file, context) : write_flow(file, context);
  }

  Result<Summary> write_flow(const io::Tensors& file, Context& context) const {
    DIFFEO_ASSIGN(const io::FlowModel model, io::in_file(model_, io::get_flow_model(file)));
    const flows::FlowView<float> flow = model.flow.view();
    Arena arena;
    DIFFEO_TRY(log_density(flow, flow.gaussian.mean, arena));
    DIFFEO_TRY(io::write_file(output_, context.timed([&] {
      return io::format_flow_header(model, output_.stem().string());
    })));
    return summarize({&flow, 1}, arena);
  }

  Result<Summary> write_mixture(const io::Tensors& file, Context& context) const {
    DIFFEO_ASSIGN(const io::MixtureModel model, io::in_file(model_, io::get_mixture_model(file)));
    const flows::Mixture& mixture = model.mixture;
    std::vector<flows::FlowView<float>> views;
    for (const flows::Flow<float>& flow : mixture.flows) views.push_back(flow.view());
    // One trial, at the centre of the first cluster, shows how large an arena must be.
    std::vector<double> sample(mixture.shape.size());
    const std::vector<Index> columns = columns_of(mixture.shape, mixture.variables);
    for (std::size_t i = 0; i < columns.size(); ++i) sample[columns[i]] = views[0].gaussian.mean[i];
    const flows::MixtureView view{mixture.shape,
                                  mixture.variables,
                                  {mixture.weights.data(), views.size()},
                                  views,
                                  mixture.tail_weight};
    std::vector<double> probabilities(views.size());
    Arena arena;
    DIFFEO_TRY(classify(view, sample, probabilities, arena));
    DIFFEO_TRY(io::write_file(output_, context.timed([&] {
      return io::format_mixture_header(model, output_.stem().string());
    })));
    return summarize(views, arena);
  }

  static Summary summarize(std::span<const flows::FlowView<float>> views, const Arena& arena) {
    std::size_t parameters = 0;
    std::size_t bytes = 0;
    for (const flows::FlowView<float>& flow : views) {
      parameters += flow.parameters.size();
      bytes += flow.parameters.size_bytes() + flow.gaussian.mean.size_bytes() +
               flow.gaussian.factor.size_bytes();
    }
    return Summary()
        .add("parameters", parameters)
        .add("constant_bytes", bytes)
        .add("arena_bytes", arena.peak());
  }

  Path model_;
  Path output_;
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace diffeo::cli
