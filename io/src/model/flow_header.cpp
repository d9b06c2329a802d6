#include <fmt/format.h>

#include <cctype>

#include "diffeo/io/flow.hpp"
#include "diffeo/io/text.hpp"

namespace diffeo::io {
namespace {

// The suffix keeps it from being a keyword, or the name of another namespace.
std::string namespace_for(std::string_view name) {
  std::string identifier;
  for (const char c : lower_case(name) + '_') {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9' && !identifier.empty())) {
      identifier += c;
    } else if (!identifier.empty() && identifier.back() != '_') {
      identifier += '_';
    }
  }
  return identifier + "model";
}

// Each number has the digits to read back exactly.
template <class S>
std::string constant_array(std::string_view name, std::span<const S> numbers) {
  constexpr bool single = sizeof(S) == 4;
  std::string text =
      fmt::format("inline constexpr {} {}[] = {{", single ? "float" : "double", name);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    text += i % (single ? 5 : 3) == 0 ? "\n    " : " ";
    text += single ? fmt::format("{:.8e}F,", numbers[i]) : fmt::format("{:.16e},", numbers[i]);
  }
  return text + "\n};\n\n";
}

std::string constant_layers(std::span<const flows::Layer> layers) {
  std::string text = "inline constexpr diffeo::flows::Layer kLayers[] = {\n";
  for (const flows::Layer& layer : layers) {
    text += fmt::format("    {{.kind = diffeo::flows::Kind::{}", name_of(layer.kind));
    if (layer.kind != flows::Kind::affine) {
      text += fmt::format(
          ", .connection = diffeo::flows::Connection::{},\n     .width = {}, .depth = {}, .kernel "
          "= {},"
          " .activation = diffeo::nn::Activation::{},\n     .autonomous = {}",
          name_of(layer.connection), layer.width, layer.depth, layer.kernel,
          name_of(layer.activation), layer.autonomous);
    }
    text += "},\n";
  }
  return text + "};\n\n";
}

}  // namespace

std::string format_flow_header(const FlowModel& model, std::string_view name) {
  const flows::FlowView<float> flow = model.flow.view();
  const std::string space = namespace_for(name);
  std::string text = fmt::format(
      "// A normalizing flow as constant arrays, written by `diffeo export`.\n//\n"
      "//     diffeo::flows::log_density({}::kFlow, sample, arena)\n//\n"
      "// A sample is {} x {} numbers.\n",
      space, flow.shape.rows, flow.shape.cols);
  for (std::size_t i = 0; i < model.format.names.size(); ++i) {
    text += fmt::format("//   {}: {}\n", i, quote_json(model.format.names[i]));
  }
  text += fmt::format(
      "// clang-format off\n#pragma once\n\n#include \"diffeo/flows/score.hpp\"\n\nnamespace {} "
      "{{\n\n",
      space);
  text +=
      constant_array("kMean", flow.gaussian.mean) + constant_array("kFactor", flow.gaussian.factor);
  // An array cannot be empty.
  const bool has_layers = !flow.layers.empty();
  if (has_layers)
    text += constant_layers(flow.layers) + constant_array("kParameters", flow.parameters);
  return text + fmt::format(
                    "inline constexpr diffeo::flows::FlowView<float> kFlow{{\n"
                    "    {{{}, {}}}, {{kMean, kFactor}}, {}}};\n\n}}  // namespace {}\n",
                    flow.shape.rows, flow.shape.cols,
                    has_layers ? "kLayers, kParameters" : "{}, {}", space);
}

}  // namespace diffeo::io
