#include "diffeo/io/mixture.hpp"

#include "json.hpp"
#include "model/columns.hpp"

namespace diffeo::io {
namespace {

std::string cluster_prefix(Index k) { return "clusters." + std::to_string(k) + '.'; }

Result<MixtureModel> described_mixture(const Tensors& file) {
  DIFFEO_ASSIGN(const std::string text, file.text("mixture"));
  DIFFEO_ASSIGN(const Json description, parse_json(text));
  JsonFields fields{description};
  MixtureModel model{{.shape = {fields.get<Index>("rows"), fields.get<Index>("cols")},
                      .variables = fields.get<std::vector<Index>>("variables")},
                     fields.get<std::vector<std::string>>("clusters")};
  if (description.contains("tail_weight"))
    model.mixture.tail_weight = fields.get<double>("tail_weight");
  if (description.contains("noise_level"))
    model.mixture.noise_level = fields.get<double>("noise_level");
  const Index columns = description.contains("columns") ? fields.get<Index>("columns") : 0;
  DIFFEO_TRY(fields.result);
  DIFFEO_ASSIGN(model.mixture.columns, get_columns(file, "", columns));
  return model;
}

}  // namespace

std::string MixtureModel::variable_name(Index variable) const {
  return format.names.empty() ? "column " + std::to_string(variable + 1) : format.names[variable];
}

Result<MixtureModel> get_mixture_model(const Tensors& file) {
  // Version 2 adds the tail_weight, and version 3 any columns and noise_level.
  if (!check_model(file, "mixture", "1") && !check_model(file, "mixture", "2"))
    DIFFEO_TRY(check_model(file, "mixture", "3"));
  DIFFEO_ASSIGN(MixtureModel model, described_mixture(file));
  flows::Mixture& mixture = model.mixture;
  DIFFEO_ASSIGN(const Array* weights, file.get("weights", {std::ssize(model.cluster_names)}));
  mixture.weights = weights->matrix();
  for (Index k = 0; k < mixture.size(); ++k) {
    DIFFEO_ASSIGN(mixture.flows.emplace_back(), get_flow(file, cluster_prefix(k)));
  }
  DIFFEO_TRY(validate(mixture));
  DIFFEO_ASSIGN(model.format, get_sample_format(file, mixture.shape.size()));
  if (!model.format.names.empty() && std::ssize(model.format.names) != mixture.shape.cols) {
    return fail("it names ", model.format.names.size(), " of ", mixture.shape.cols, " variables");
  }
  return model;
}

Result<MixtureModel> load_mixture(const Path& path) {
  DIFFEO_ASSIGN(const Tensors file, read_safetensors(path));
  return in_file(path, get_mixture_model(file));
}

Result<Tensors> tensors_of(const MixtureModel& model) {
  const flows::Mixture& mixture = model.mixture;
  DIFFEO_TRY(validate(mixture));
  Tensors file;
  mark_model(file, "mixture", "3");
  Json description = {
      {"rows", mixture.shape.rows},         {"cols", mixture.shape.cols},
      {"variables", mixture.variables},     {"columns", mixture.columns.columns.size()},
      {"tail_weight", mixture.tail_weight}, {"clusters", model.cluster_names}};
  if (std::isfinite(mixture.noise_level)) description["noise_level"] = mixture.noise_level;
  file.metadata["mixture"] = format_json(description);
  file.put("weights", mixture.weights);
  put_columns(file, "", mixture.columns);
  for (Index k = 0; k < mixture.size(); ++k) {
    DIFFEO_TRY(put_flow(file, cluster_prefix(k), mixture.flows[k]));
  }
  put_sample_format(file, model.format, mixture.shape.size());
  DIFFEO_TRY(get_mixture_model(file));  // Never write what would not open.
  return file;
}

Result<void> save_mixture(const Path& path, const MixtureModel& model) {
  DIFFEO_ASSIGN(const Tensors file, in_file(path, tensors_of(model)));
  return write_safetensors(path, file);
}

}  // namespace diffeo::io
