/// @file
/// How one layer finds its log-determinant for one batch.
#pragma once

#include "diffeo/core/random.hpp"
#include "diffeo/flows/score.hpp"

namespace diffeo::flows {

/// Whether a continuous layer's trace has the closed form of continuous.hpp.
inline bool has_cheap_trace(const Network& network) {
  return network.depth() == 1 || (network.depth() == 2 && network.is_dense());
}

/// Whether a residual layer's determinant has the smaller form of residual.hpp.
inline bool has_small_determinant(const Network& network) {
  return network.depth() == 1 && network.is_dense() && network[0].outputs() < network.dimension();
}

/// What LogDeterminant::automatic means for this layer. Any other choice stands.
inline LogDeterminant method_for(const Layer& layer, Shape shape, const Accuracy& accuracy,
                                 bool for_gradient) {
  if (layer.kind == Kind::affine) return LogDeterminant::exact;
  if (accuracy.log_determinant != LogDeterminant::automatic) return accuracy.log_determinant;
  const Network network(layer, shape);
  if (layer.kind == Kind::continuous && has_cheap_trace(network)) return LogDeterminant::exact;
  const bool small = !for_gradient && has_small_determinant(network);
  return (small ? layer.width : shape.size()) <= accuracy.exact_dimensions
             ? LogDeterminant::exact
             : LogDeterminant::roulette;
}

/// Hutchinson's v for each of `samples` points.
template <class S>
MatrixMap<S> random_signs(Index dimension, Index samples, Random& random, Arena& arena) {
  MatrixMap<S> signs = arena.matrix<S>(dimension, samples);
  for (S& sign : std::span(signs.data(), signs.size())) sign = static_cast<S>(random.sign());
  return signs;
}

}  // namespace diffeo::flows
