/// @file
/// First partitions for a Gaussian mixture. Each point goes to the nearest of some centres, and a
/// labelled one to its label. A cluster with labels starts at the mean of its labelled points.
#pragma once

#include "cluster/rows.hpp"

namespace diffeo::flows {

/// The other centres are random points.
std::vector<Index> random_partition(const Subset& points, Index clusters, Random& random);

/// Each other centre is the best of a few points drawn in proportion to their squared distance
/// from the centres so far (greedy k-means++). Then all move to the means of their points (Lloyd).
/// That finds many round clusters, but outliers would always get one.
std::vector<Index> k_means_partition(const Subset& points, Index clusters, Random& random);

}  // namespace diffeo::flows
