#include "kernels/activation_loops.hpp"

#include "diffeo/core/partial_pack.hpp"

namespace diffeo::nn {

template <InstructionSet kSet, class S>
void ActivationLoops<kSet, S>::plain(Activation activation, Index count, const S* z,
                                     Derivatives<S*> out) {
  static_assert(kSet == kCompiledFor);
  with_activation(activation, [=](auto f) {
    for (Index i = 0; i < count; i += kLanes<S>) {
      const Index left = count - i;
      const auto at = f(load_up_to(z + i, left));
      if (out.value != nullptr) store_up_to(out.value + i, left, at.value);
      if (out.slope != nullptr) store_up_to(out.slope + i, left, at.slope);
      if (out.curvature != nullptr) store_up_to(out.curvature + i, left, at.curvature);
    }
  });
}

template <InstructionSet kSet, class S>
void ActivationLoops<kSet, S>::stacked(Activation activation, Index count, Index directions,
                                       const S* z, S* y, S* partials) {
  with_activation(activation, [=](auto f) {
    for (Index i = 0; i < count; i += kLanes<S>) {
      const Index left = count - i;
      const auto at = f(load_up_to(z + i, left));
      store_up_to(y + i, left, at.value);
      if (partials != nullptr) store_up_to(partials + i, left, at.slope);
      for (Index k = i + count; k <= i + directions * count; k += count) {
        const Pack<S> u = load_up_to(z + k, left);
        store_up_to(y + k, left, at.slope * u);
        if (partials != nullptr) store_up_to(partials + k, left, at.curvature * u);
      }
    }
  });
}

template <InstructionSet kSet, class S>
void ActivationLoops<kSet, S>::pull_back(Index count, Index directions, const S* partials,
                                         const S* y_bar, S* z_bar) {
  for (Index i = 0; i < count; i += kLanes<S>) {
    const Index left = count - i;
    const Pack<S> slope = load_up_to(partials + i, left);
    Pack<S> sum = slope * load_up_to(y_bar + i, left);
    for (Index k = i + count; k <= i + directions * count; k += count) {
      const Pack<S> t_bar = load_up_to(y_bar + k, left);
      sum += load_up_to(partials + k, left) * t_bar;
      store_up_to(z_bar + k, left, slope * t_bar);
    }
    store_up_to(z_bar + i, left, sum);
  }
}

template struct ActivationLoops<kCompiledFor, float>;
template struct ActivationLoops<kCompiledFor, double>;

}  // namespace diffeo::nn
