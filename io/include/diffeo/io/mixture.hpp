/// @file
/// The files of clustering: saved mixtures, and lists of labels (see docs/clustering.md).
///
///     DIFFEO_ASSIGN(const Labels labels, read_labels("labels.csv", samples.rows(), 2));
///     DIFFEO_ASSIGN(const flows::Clustering found, flows::cluster(samples, {}, labels.priors));
///     DIFFEO_TRY(save_mixture("gaits.safetensors", {found.mixture, labels.names}));
///
/// A mixture is a safetensors file with `diffeo.model` = mixture and `diffeo.version` = 3. It has
/// the tensor `weights`, and each flow (flow.hpp) under `clusters.K.`. The metadata hold the
/// variables, the names and, from version 2, `tail_weight`. Version 3 adds any `noise_level`, and
/// `columns` and `knots` as in a flow.
#pragma once

#include "diffeo/flows/cluster/mixture.hpp"
#include "diffeo/io/flow.hpp"

namespace diffeo::io {

struct MixtureModel {
  flows::Mixture mixture;
  std::vector<std::string> cluster_names;  ///< One for each.
  SampleFormat format;

  /// The name of a column of the mixture's shape.
  std::string variable_name(Index variable) const;
};

Result<void> save_mixture(const Path& path, const MixtureModel& model);
Result<MixtureModel> load_mixture(const Path& path);
Result<Tensors> tensors_of(const MixtureModel& model);
Result<MixtureModel> get_mixture_model(const Tensors& file);

/// As format_flow_header, for NAME::kMixture, a flows::MixtureView.
std::string format_mixture_header(const MixtureModel& model, std::string_view name);

struct Labels {
  flows::Priors priors;
  /// Of all clusters: the labels in sorted order, and then numbers for the clusters without any.
  /// Labels that are numbers below the count of clusters name the clusters of those numbers.
  std::vector<std::string> names;
};

/// From a label for each sample, empty where it has none; or from no labels at all.
Result<Labels> labels_of(std::span<const std::string> labels, Index clusters);
/// No priors, and the names 0, 1, ...
Labels no_labels(Index clusters);
/// A table with the columns `row`, from 0, and `label`.
Result<Labels> parse_labels(std::string_view text, Index samples, Index clusters);
Result<Labels> read_labels(const Path& path, Index samples, Index clusters);

}  // namespace diffeo::io
