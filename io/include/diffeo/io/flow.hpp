/// @file
/// Flows as safetensors files, and as C++ headers.
///
///     DIFFEO_TRY(save_flow("moons.safetensors", {fitted->flow}));
///     DIFFEO_ASSIGN(const FlowModel model, load_flow("moons.safetensors"));
///
/// The metadata have `diffeo.model` = flow and `diffeo.version` = 2. Version 1 has no splines,
/// columns, context or tail. In JSON, they also have
/// - `flow`, `layers.i.layers`: the sizes, the `tail_weight`, the layers and their networks;
/// - `samples`, `motion`: a sample's `shape`, `names` and `categories`; any skeleton.
///
/// The tensors are
/// - `columns` (F64), a row for each: role (modelled, given, constant), count of knots, count of
///   categories, only frequent values, wide cells, tail, origin, step, range (2), declared
///   bounds (2);
/// - `knots` (F64), column after column: x, its normal score, whether it is frequent;
/// - `mean`, `factor` (F64), the context first: the Gaussian's mean, and its Cholesky factor
///   (d x d) or deviations (d x 1);
/// - `layers.i.j.weight`, `.bias` (F32), in PyTorch's shape, whose inputs are the sample, the
///   context and the time;
/// - `layers.i.log_scale`, `.shift`, `.weight` (F32): an affine layer, and what the context adds.
#pragma once

#include <optional>

#include "diffeo/flows/flow.hpp"
#include "diffeo/io/safetensors.hpp"
#include "diffeo/shape/motion/features.hpp"

namespace diffeo::io {

/// What the numbers of a sample mean, so that a model reads and writes what it was trained on.
struct SampleFormat {
  std::vector<Index> shape;        ///< {columns}, or {frames, angles}, ... May be left empty.
  std::vector<std::string> names;  ///< Of the entries along the last axis, or none.
  std::optional<shape::FeatureLayout> layout;  ///< For motions, with their skeleton.
  /// For each column, the texts that its codes 0, 1, ... stand for, if it is text; or none at all.
  std::vector<std::vector<std::string>> categories{};
};

struct FlowModel {
  flows::Flow<float> flow;
  SampleFormat format;
};

/// Both refuse a flow that is not finite, or whose residual layers cannot be proven contractions.
Result<void> save_flow(const Path& path, const FlowModel& model);
Result<FlowModel> load_flow(const Path& path);
/// The same without a file.
Result<Tensors> tensors_of(const FlowModel& model);
Result<FlowModel> get_flow_model(const Tensors& file);

/// For a model of several flows in one file: the names of each start with its `prefix`.
Result<void> put_flow(Tensors& file, const std::string& prefix, const flows::Flow<float>& flow);
Result<flows::Flow<float>> get_flow(const Tensors& file, const std::string& prefix);

/// `dimension` is the number of entries in a sample.
void put_sample_format(Tensors& file, const SampleFormat& format, Index dimension);
Result<SampleFormat> get_sample_format(const Tensors& file, Index dimension);

/// A header that defines NAME::kFlow, a flows::FlowView of constant arrays. NAME is `name`, made
/// an identifier.
std::string format_flow_header(const FlowModel& model, std::string_view name);

}  // namespace diffeo::io
