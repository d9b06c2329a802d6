/// @file
/// The cluster of one sample with no heap, as score.hpp finds its density. The mixture is that of
/// mixture.hpp, and is only read, so it may lie in flash: `diffeo export` writes one.
///
///     std::array<double, 2> probabilities;
///     const Result<double> log_p = classify(gaits_model::kMixture, sample, probabilities, arena);
#pragma once

#include "diffeo/flows/score.hpp"

namespace diffeo::flows {

/// A Mixture whose numbers lie elsewhere.
struct MixtureView {
  Shape shape;
  std::span<const Index> variables;
  std::span<const double> weights;
  std::span<const FlowView<float>> flows;
  double tail_weight = 0;
};

/// Writes P(k | x) for each cluster, and returns log p(x). The mixture must be valid.
Result<double> classify(const MixtureView& mixture, std::span<const double> sample,
                        std::span<double> probabilities, Arena& arena,
                        const Accuracy& accuracy = {}, std::uint64_t seed = 0);

}  // namespace diffeo::flows
