/// @file
/// Networks as safetensors files. Layer i is the tensors "i.weight" and "i.bias", in PyTorch's
/// shapes: out x in, out x in x width, or out x in x height x width.
///
///     DIFFEO_TRY(save_network("net.safetensors", network));
///     DIFFEO_ASSIGN(const nn::Network<float> loaded, load_network<float>("net.safetensors"));
///
/// The metadata have `diffeo.model` = network, and `diffeo.version` = 2 if a layer strides, pools
/// or drops, and otherwise 1. `layers` is a JSON list. Each entry has `activation`, `in_channels`,
/// `out_channels`, `image_height`, `image_width`, `kernel_height`, `kernel_width`, and how many
/// residual blocks it `opens` and `closes`. One that strides, pools or drops also has
/// `stride_height`, `stride_width`, `window_height`, `window_width`, `pooling` and `dropout`.
#pragma once

#include "diffeo/io/safetensors.hpp"
#include "diffeo/nn/layer.hpp"

namespace diffeo::io {

/// Refuses a network whose parameters are not finite, and leaves the old file as it is.
template <class S>
Result<void> save_network(const Path& path, const nn::Network<S>& network);
template <class S>
Result<nn::Network<S>> load_network(const Path& path);

/// For a model of several networks in one file: the names of each start with its `prefix`.
template <class S>
void put_network(Tensors& file, const std::string& prefix, nn::Layers layers,
                 ConstVectorRef<S> parameters);
template <class S>
Result<nn::Network<S>> get_network(const Tensors& file, const std::string& prefix);

}  // namespace diffeo::io
