#include "diffeo/io/flow.hpp"

#include "diffeo/flows/bijection.hpp"
#include "diffeo/io/motion.hpp"
#include "diffeo/io/network.hpp"
#include "json.hpp"
#include "model/columns.hpp"

namespace diffeo::io {
namespace {

Json describe_flow_layer(const flows::Layer& layer) {
  if (layer.kind == flows::Kind::affine) return {{"kind", name_of(layer.kind)}};
  Json entry = {{"kind", name_of(layer.kind)},   {"connection", name_of(layer.connection)},
                {"width", layer.width},          {"depth", layer.depth},
                {"kernel", layer.kernel},        {"activation", name_of(layer.activation)},
                {"autonomous", layer.autonomous}};
  if (layer.kind == flows::Kind::spline) entry.update({{"bins", layer.bins}, {"turn", layer.turn}});
  return entry;
}

Result<flows::Layer> parse_flow_layer(const Json& entry) {
  JsonFields fields{entry};
  flows::Layer layer{fields.word("kind", flows::Kind::spline)};
  if (fields.result && layer.kind != flows::Kind::affine) {
    layer.connection = fields.word("connection", flows::Connection::convolution_2d);
    layer.width = fields.get<Index>("width");
    layer.depth = fields.get<int>("depth");
    layer.kernel = fields.get<Index>("kernel");
    layer.activation = fields.word("activation", nn::Activation::lipswish);
    layer.autonomous = fields.get<bool>("autonomous");
  }
  if (fields.result && layer.kind == flows::Kind::spline) {
    layer.bins = fields.get<Index>("bins");
    layer.turn = fields.get<Index>("turn");
  }
  DIFFEO_TRY(fields.result);
  return layer;
}

Result<Vector<float>> get_layer_parameters(const Tensors& file, const std::string& prefix,
                                           const flows::Place& place) {
  const flows::Shape shape = place.shape;
  const auto described = bijection_of(place.layer).network(place);
  if (!described) {
    DIFFEO_ASSIGN(const Array* log_scale, file.get(prefix + "log_scale", {shape.size()}));
    DIFFEO_ASSIGN(const Array* shift, file.get(prefix + "shift", {shape.size()}));
    Matrix<float> all(2 * shape.size(), 1 + place.given);
    all.col(0) << log_scale->matrix().cast<float>(), shift->matrix().cast<float>();
    if (place.given > 0) {
      DIFFEO_ASSIGN(const Array* weight, file.get(prefix + "weight", {all.rows(), place.given}));
      all.rightCols(place.given) = weight->matrix().cast<float>();
    }
    return Vector<float>(all.reshaped());
  }
  DIFFEO_ASSIGN(const nn::Network<float> network, get_network<float>(file, prefix));
  if (!std::ranges::equal(network.layers, described->layers())) {
    return fail("the network '", prefix, "' is not the one that the flow describes");
  }
  return network.parameters;
}

Result<void> check_invertible(const flows::Flow<float>& flow) {
  DIFFEO_TRY(validate(flow.view()));
  if (const double bound = contraction_bound(flow); bound >= 1) {
    return fail("a residual layer is no contraction: its Lipschitz bound is ", bound);
  }
  return {};
}

}  // namespace

Result<void> put_flow(Tensors& file, const std::string& prefix, const flows::Flow<float>& flow) {
  DIFFEO_TRY(check_invertible(flow));
  file.put(prefix + "mean", flow.gaussian.mean);
  file.put(prefix + "factor", flow.gaussian.factor);
  Json layers = Json::array();
  Index offset = 0;
  for (const flows::Layer& layer : flow.layers) {
    const std::string name = prefix + "layers." + std::to_string(layers.size()) + '.';
    if (layer.kind == flows::Kind::custom)
      return fail("a file cannot hold a custom layer's code; save the flow's parameters instead");
    const flows::Place place = flow.view().place_of(layer);
    const auto own = flow.parameters.segment(offset, parameter_count(place));
    if (const auto network = bijection_of(layer).network(place); network) {
      put_network<float>(file, name, network->layers(), own);
    } else {
      const Index d = flow.shape.size();
      const ConstMatrixMap<float> all(own.data(), 2 * d, 1 + place.given);
      file.put(name + "log_scale", all.col(0).head(d));
      file.put(name + "shift", all.col(0).tail(d));
      if (place.given > 0) file.put(name + "weight", all.rightCols(place.given));
    }
    layers.push_back(describe_flow_layer(layer));
    offset += own.size();
  }
  put_columns(file, prefix, flow.columns);
  file.metadata[prefix + "flow"] =
      Json{{"rows", flow.shape.rows},         {"cols", flow.shape.cols},
           {"given", flow.view().given()},    {"columns", flow.columns.columns.size()},
           {"tail_weight", flow.tail_weight}, {"layers", layers}}
          .dump();
  return {};
}

Result<flows::Flow<float>> get_flow(const Tensors& file, const std::string& prefix) {
  DIFFEO_ASSIGN(const std::string text, file.text(prefix + "flow"));
  DIFFEO_ASSIGN(const Json description, parse_json(text));
  JsonFields fields{description};
  flows::Flow<float> flow{.shape = {fields.get<Index>("rows"), fields.get<Index>("cols")}};
  for (const Json& entry : fields.list("layers")) {
    const Result<flows::Layer> layer = parse_flow_layer(entry);
    if (!layer) return fail("layer ", flow.layers.size(), ": ", layer.error().message);
    flow.layers.push_back(*layer);
  }
  // Version 1 has none of these three.
  const bool newer = description.contains("columns");
  const Index given = newer ? fields.get<Index>("given") : 0;
  const Index columns = newer ? fields.get<Index>("columns") : 0;
  flow.tail_weight = newer ? fields.get<double>("tail_weight") : 0;
  DIFFEO_TRY(fields.result);
  DIFFEO_TRY(validate(flow.layers, flow.shape, given));
  DIFFEO_ASSIGN(flow.columns, get_columns(file, prefix, columns));

  const Index d = given + flow.shape.size();
  DIFFEO_ASSIGN(const Array* mean, file.get(prefix + "mean", {d}));
  DIFFEO_ASSIGN(const Array* factor, file.get(prefix + "factor", {d, -1}));
  flow.gaussian = {mean->matrix(), factor->matrix()};
  // It grows with the tensors that are there, whatever sizes the description claims.
  for (std::size_t i = 0; i < flow.layers.size(); ++i) {
    const std::string name = prefix + "layers." + std::to_string(i) + '.';
    DIFFEO_ASSIGN(const Vector<float> own,
                  get_layer_parameters(file, name, {flow.layers[i], flow.shape, given}));
    flow.parameters.conservativeResize(flow.parameters.size() + own.size());
    flow.parameters.tail(own.size()) = own;
  }
  DIFFEO_TRY(check_invertible(flow));
  return flow;
}

void put_sample_format(Tensors& file, const SampleFormat& format, Index dimension) {
  Json description = {{"shape", format.shape.empty() ? std::vector{dimension} : format.shape},
                      {"names", format.names}};
  if (!format.categories.empty()) description["categories"] = format.categories;
  file.metadata["samples"] = format_json(description);
  if (format.layout) file.metadata["motion"] = format_feature_layout(*format.layout);
}

Result<SampleFormat> get_sample_format(const Tensors& file, Index dimension) {
  DIFFEO_ASSIGN(const std::string text, file.text("samples"));
  DIFFEO_ASSIGN(const Json description, parse_json(text));
  JsonFields fields{description};
  SampleFormat format{fields.get<std::vector<Index>>("shape"),
                      fields.get<std::vector<std::string>>("names")};
  if (description.contains("categories"))
    format.categories = fields.get<std::vector<std::vector<std::string>>>("categories");
  DIFFEO_TRY(fields.result);

  const Error mismatch =
      fail("the description of the samples does not fit ", dimension, " numbers");
  double size = 1;  // An Index might overflow.
  for (const Index axis : format.shape) size *= static_cast<double>(axis);
  if (size != static_cast<double>(dimension) || format.shape.empty()) return mismatch;
  if (!format.names.empty() && std::ssize(format.names) != format.shape.back()) return mismatch;
  if (!format.categories.empty() && std::ssize(format.categories) != dimension) return mismatch;
  if (const Result<std::string> motion = file.text("motion"); motion) {
    DIFFEO_ASSIGN(format.layout, parse_feature_layout(*motion));
    if (format.layout->row_size() != dimension) return mismatch;
  }
  return format;
}

Result<FlowModel> get_flow_model(const Tensors& file) {
  if (!check_model(file, "flow", "1")) DIFFEO_TRY(check_model(file, "flow", "2"));
  FlowModel model;
  DIFFEO_ASSIGN(model.flow, get_flow(file, ""));
  DIFFEO_ASSIGN(model.format, get_sample_format(file, model.flow.dimension()));
  return model;
}

Result<Tensors> tensors_of(const FlowModel& model) {
  Tensors file;
  mark_model(file, "flow", "2");
  DIFFEO_TRY(put_flow(file, "", model.flow));
  put_sample_format(file, model.format, model.flow.dimension());
  DIFFEO_TRY(get_sample_format(file, model.flow.dimension()));
  return file;
}

Result<void> save_flow(const Path& path, const FlowModel& model) {
  DIFFEO_ASSIGN(const Tensors file, in_file(path, tensors_of(model)));
  return write_safetensors(path, file);
}

Result<FlowModel> load_flow(const Path& path) {
  DIFFEO_ASSIGN(const Tensors file, read_safetensors(path));
  return in_file(path, get_flow_model(file));
}

}  // namespace diffeo::io
