#include "kernels/activation_loops.hpp"

#include <algorithm>

#include "diffeo/core/partial_pack.hpp"

namespace diffeo::nn {

// Tangents lie a multiple of the page size apart all too often, and then evict each other from the
// cache. So each is taken in turn, for so many numbers.
constexpr Index kStrip = 1024;

// An activation is one long chain of operations, and a processor does not look far enough ahead to
// overlap several. GCC interleaves them if it is asked to.
#ifdef __clang__
#define DIFFEO_INTERLEAVED
#else
#define DIFFEO_INTERLEAVED [[gnu::optimize("schedule-insns", "sched-pressure"), gnu::noinline]]
#endif

/// Values and slopes, four Packs at a time. Returns how many numbers it has done.
template <bool kWithSlopes, class S, class F>
DIFFEO_INTERLEAVED static Index activate_in_fours(F f, Index count, const S* z, S* values,
                                                  S* slopes) {
  Index i = 0;
  for (; i + 4 * kLanes<S> <= count; i += 4 * kLanes<S>) {
    Derivatives<Pack<S>> at[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; ++k) at[k] = f(load(z + i + k * kLanes<S>));
#pragma GCC unroll 4
    for (int k = 0; k < 4; ++k) {
      store(values + i + k * kLanes<S>, at[k].value);
      if constexpr (kWithSlopes) store(slopes + i + k * kLanes<S>, at[k].slope);
    }
  }
  return i;
}

template <InstructionSet kSet, class S>
void ActivationLoops<kSet, S>::plain(Activation activation, Index count, const S* z,
                                     Derivatives<S*> out) {
  static_assert(kSet == kCompiledFor);
  with_activation(activation, [=](auto f) {
    Index i = 0;
    if (kUnrolls && out.value != nullptr && out.curvature == nullptr) {
      i = out.slope != nullptr ? activate_in_fours<true>(f, count, z, out.value, out.slope)
                               : activate_in_fours<false>(f, count, z, out.value, out.slope);
    }
    for (; i < count; i += kLanes<S>) {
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
    for (Index first = 0; first < count; first += kStrip) {
      const Index size = std::min(kStrip, count - first);
      S slopes[kStrip];
      S curvatures[kStrip];
      for (Index i = 0; i < size; i += kLanes<S>) {
        const auto at = f(load_up_to(z + first + i, size - i));
        store_up_to(y + first + i, size - i, at.value);
        if (partials != nullptr) store_up_to(partials + first + i, size - i, at.slope);
        store(slopes + i, at.slope);
        store(curvatures + i, at.curvature);
      }
      for (Index k = first + count; k <= first + directions * count; k += count) {
        for (Index i = 0; i < size; i += kLanes<S>) {
          const Pack<S> u = load_up_to(z + k + i, size - i);
          store_up_to(y + k + i, size - i, load(slopes + i) * u);
          if (partials != nullptr)
            store_up_to(partials + k + i, size - i, load(curvatures + i) * u);
        }
      }
    }
  });
}

template <InstructionSet kSet, class S>
void ActivationLoops<kSet, S>::pull_back(Index count, Index directions, const S* partials,
                                         const S* y_bar, S* z_bar) {
  for (Index first = 0; first < count; first += kStrip) {
    const Index end = std::min(first + kStrip, count);
    for (Index k = 0; k <= directions * count; k += count) {
      for (Index i = first; i < end; i += kLanes<S>) {
        const Index left = end - i;
        const Pack<S> bar = load_up_to(y_bar + k + i, left);
        store_up_to(z_bar + k + i, left, load_up_to(partials + i, left) * bar);
        if (k == 0) continue;
        store_up_to(z_bar + i, left,
                    load_up_to(z_bar + i, left) + load_up_to(partials + k + i, left) * bar);
      }
    }
  }
}

template struct ActivationLoops<kCompiledFor, float>;
template struct ActivationLoops<kCompiledFor, double>;

}  // namespace diffeo::nn
