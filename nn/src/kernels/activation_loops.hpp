/// @file
/// Activations of whole arrays, for training and inference alike. They work on a value with
/// `directions` tangents stacked beside it, [z | u_1 | ...], in blocks of `count` numbers;
/// forward.hpp has the formulas.
#pragma once

#include "diffeo/core/dispatch.hpp"
#include "diffeo/nn/activation.hpp"

namespace diffeo::nn {

template <InstructionSet kSet, class S>
struct ActivationLoops {
  static void plain(Activation activation, Index count, const S* z, Derivatives<S*> out);
  static void stacked(Activation activation, Index count, Index directions, const S* z, S* y,
                      S* partials);
  static void pull_back(Index count, Index directions, const S* partials, const S* y_bar, S* z_bar);
};

/// Makes y = [f(z) | f'(z) u_1 | ...] and, if not null, its derivatives by z,
/// partials = [f'(z) | f''(z) u_1 | ...]. Either may overwrite z.
template <class S>
void activate_stacked(Activation activation, Index count, Index directions, const S* z, S* y,
                      S* partials) {
  if (directions == 0) return activate(activation, count, z, {.value = y, .slope = partials});
  dispatch([&](auto set) {
    ActivationLoops<set, S>::stacked(activation, count, directions, z, y, partials);
  });
}

/// The adjoint of [z | u_1 | ...] from that of y.
template <class S>
void pull_back_activation(Index count, Index directions, const S* partials, const S* y_bar,
                          S* z_bar) {
  dispatch([&](auto set) {
    ActivationLoops<set, S>::pull_back(count, directions, partials, y_bar, z_bar);
  });
}

}  // namespace diffeo::nn
