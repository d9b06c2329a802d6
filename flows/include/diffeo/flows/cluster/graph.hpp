/// @file
/// Clusters of any shape, from a neighbourhood graph: robust single linkage (Chaudhuri and
/// Dasgupta, 2010). With c_i the distance from point i to its fourth neighbour, an edge has the
/// length
///
///     max(|x_i - x_j|, c_i, c_j)
///
/// so a thin trail of points does not join two dense groups. The shortest spanning tree is cut
/// between different labels, and at its longest edges that have many points on both sides.
///
///     const Result<GraphPartition> parts = graph_partition(samples, {.clusters = 2});
///
/// The graph holds a bounded random subset. Other rows follow their nearest point in it.
#pragma once

#include "diffeo/flows/cluster/mixture.hpp"

namespace diffeo::flows {

/// A gap this many times the distance between neighbours does not arise within one cloud.
inline constexpr double kClearGap = 1.7;

struct GraphOptions {
  Index clusters = 2;
  Index points = 3000;  ///< The most in the graph. Time and memory grow with their square.
  std::uint64_t seed = 0;
  int threads = 0;
  bool assign_all = true;  ///< If not, the rows outside the graph are kUnlabelled.
};

struct GraphPartition {
  std::vector<Index> clusters;  ///< Of each sample.
  /// The narrowest cut, in units of the median c_i of its sparser side. About 1 within one cloud.
  double gap = 0;
};

/// Columns are standardised first. It fails if the graph does not fall into so many parts.
Result<GraphPartition> graph_partition(ConstMatrixRef<double> samples,
                                       const GraphOptions& options = {}, const Priors& priors = {});

}  // namespace diffeo::flows
