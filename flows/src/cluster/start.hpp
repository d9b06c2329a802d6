/// @file
/// Where EM starts. Likelihood cannot judge a start: Gaussians are at their likeliest when they cut
/// both of two moons in half, and flows fit any partition about equally well. Gaps can:
///
/// 1. If the neighbourhood graph has a clear gap, Gaussians are fitted from its parts. If they
///    stray from them, the parts are the start, which the flows learn before the first E step.
/// 2. If neighbours predict the labels better than the Gaussians do, the labels are spread
///    to the other rows, and those are the parts.
/// 3. Otherwise the start is the Gaussians: those of step 1, or without a gap the best.
#pragma once

#include "cluster/rows.hpp"
#include "diffeo/flows/cluster/cluster.hpp"
#include "diffeo/flows/cluster/gaussian_mixture.hpp"

namespace diffeo::flows {

struct Beginning {
  Start start = Start::gaussian;
  GaussianMixtureOptions form;  ///< Of the Gaussians.
  GaussianMixture gaussians;
  std::vector<Index> parts;  ///< For the graph start: the cluster of each row.
};

/// `run` tells random starts apart.
Result<Beginning> choose_start(const Subset& data, const ClusterOptions& options, int run);

/// A Gaussian of one frame as that of `frames` independent ones.
Gaussian repeated(const Gaussian& frame, Index frames);

}  // namespace diffeo::flows
