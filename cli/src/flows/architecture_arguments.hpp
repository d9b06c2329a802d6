/// @file
/// The options that describe a flow, for the commands that train one.
#pragma once

#include <array>

#include "diffeo/flows/flow.hpp"
#include "options.hpp"

namespace diffeo::cli {

class ArchitectureArguments {
 public:
  void declare(Options& options) {
    options.heading("Model; by default chosen to suit the data");
    options.choice("--model", model_.kind, {"gaussian", "residual", "cnf"}, "The kind of flow");
    options.choice("--network", connection_, {"automatic", "dense", "conv1d", "conv2d"},
                   "Convolutions are for samples with several rows");
    options.value("--blocks", "N", &model_.blocks, "Residual or continuous layers");
    options.value("--width", "N", &model_.width, "Units or channels in a hidden layer");
    options.value("--depth", "N", &model_.depth, "Hidden layers in a block");
    options.choice("--activation", activation_,
                   {"automatic", "tanh", "elu", "softplus", "silu", "lipswish"},
                   "Of the hidden layers");
    options.flag("--autonomous", model_.autonomous, "Fields that do not depend on time");
  }

  flows::Architecture architecture() const {
    using enum nn::Activation;
    constexpr std::array activations = {tanh, elu, softplus, silu, lipswish};
    flows::Architecture chosen = model_;
    if (connection_ > 0) chosen.connection = static_cast<flows::Connection>(connection_ - 1);
    if (activation_ > 0) chosen.activation = activations[activation_ - 1];
    return chosen;
  }

 private:
  flows::Architecture model_;
  // Places in the lists of choices, where 0 leaves the choice to the library.
  int connection_ = 0;
  int activation_ = 0;
};

}  // namespace diffeo::cli
