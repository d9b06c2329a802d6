/// @file
/// A mixture of flows, and the E step (Arntzen 2022, equation 4.13). With a density p_k and a
/// weight w_k for each cluster,
///
///     p(x) = sum_k w_k p_k(x)        P(k | x) = w_k p_k(x) / p(x)
///
/// Each p_k has the heavy tail of flow.hpp, with one weight e for all. Without it, the rate at
/// which a flow happens to fall far from its data would decide the cluster.
///
///     const Result<Assignment> found = classify(mixture, fresh);
///     use(found->clusters[0], found->probabilities.row(0));
///
/// cluster.hpp fits a mixture.
#pragma once

#include "diffeo/flows/density.hpp"

namespace diffeo::flows {

inline constexpr Index kMaxClusters = 1000;
/// Stands for a row of which nothing is known.
inline constexpr Index kUnlabelled = -1;
/// The cluster of a sample that is likelier to be uniform noise.
inline constexpr Index kNoise = -1;

struct Mixture {
  Shape shape;                     ///< Of a whole sample.
  std::vector<Index> variables;    ///< The columns of `shape` that the flows see, in their order.
  Vector<double> weights;          ///< Positive, with the sum 1.
  std::vector<Flow<float>> flows;  ///< One for each cluster.
  double tail_weight = 0;          ///< e.
  double noise_level = -HUGE_VAL;  ///< A sample with a lower log p(x) is noise.
  Columns columns{};  ///< Drawn samples keep to their steps and ranges. No density uses them.

  Index size() const { return weights.size(); }
};

/// What is known of some samples' clusters beforehand. A sample's prior multiplies the weights.
struct Priors {
  /// For each sample, its row of `probabilities`, or kUnlabelled. Empty if none has one.
  std::vector<Index> entries;
  Matrix<double> probabilities;  ///< One column for each cluster.
  Vector<double> weights = {};   ///< How much each sample counts in a fit. Empty for all alike.

  /// Each label is a cluster, or kUnlabelled.
  static Priors of_labels(std::vector<Index> labels, Index clusters) {
    return {std::move(labels), Matrix<double>::Identity(clusters, clusters)};
  }
  bool has(Index row) const { return !entries.empty() && entries[row] != kUnlabelled; }
  /// The cluster of which a sample's prior is at least nine tenths sure, or kUnlabelled.
  Index label(Index row) const;
  /// Each row of `values` times its sample's weight, with the weights scaled to the mean 1.
  Matrix<double> weighted(Matrix<double> values) const;
  /// The priors of these samples alone.
  Priors of_rows(std::span<const Index> rows) const;
};

struct Assignment {
  Matrix<double> probabilities;  ///< One row for each sample. Each sums to 1.
  std::vector<Index> clusters;   ///< The likeliest, or kNoise.
  Vector<double> log_density;    ///< log p(x) of the mixture's variables, whatever the priors.
};

Result<void> validate(const Mixture& mixture);
Result<void> validate(const Priors& priors, Index samples, Index clusters);

/// Assigns each row of `samples`, from the mixture alone.
Result<Assignment> classify(const Mixture& mixture, ConstMatrixRef<double> samples,
                            const Priors& priors = {}, const DensityOptions& options = {});

/// The E step, in the log domain. It turns log p_k(x), one row for each sample, into P(k | x), and
/// returns each sample's log-likelihood: log sum_k prior_k w_k p_k(x).
Vector<double> to_responsibilities(MatrixRef<double> log_densities, ConstVectorRef<double> weights,
                                   const Priors& priors = {});

/// The columns of a table that hold these variables, in each row of `shape`.
std::vector<Index> columns_of(Shape shape, std::span<const Index> variables);

}  // namespace diffeo::flows
