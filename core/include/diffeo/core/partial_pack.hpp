/// @file
/// Loads and stores that stop at the end of an array, so that a loop over Packs needs no second
/// loop for what is left over.
///
///     for (Index i = 0; i < n; i += kLanes<S>) {
///       store_up_to(y + i, n - i, 2 * load_up_to(x + i, n - i));
///     }
#pragma once

#if defined(__AVX__)
#include <immintrin.h>
#endif

#include "diffeo/core/simd.hpp"

namespace diffeo {
inline namespace DIFFEO_INSTRUCTION_SET {

#if defined(__AVX__) && !defined(__AVX512F__)
template <class S>
[[gnu::always_inline]] inline __m256i first_lanes(Index count) {
  static constexpr S lanes[] = {0, 1, 2, 3, 4, 5, 6, 7};
  return reinterpret_cast<__m256i>(load(lanes) < static_cast<S>(count));
}
#endif

/// The first `count` values, or a whole Pack if there are more. The other lanes are 0.
template <class S>
[[gnu::always_inline]] inline Pack<S> load_up_to(const S* from, Index count) {
  if (count >= kLanes<S>) return load(from);
#if defined(__AVX512F__)
  if constexpr (sizeof(S) == 4) {
    return _mm512_maskz_loadu_ps((1U << count) - 1, from);
  } else {
    return _mm512_maskz_loadu_pd((1U << count) - 1, from);
  }
#elif defined(__AVX__)
  if constexpr (sizeof(S) == 4) {
    return _mm256_maskload_ps(from, first_lanes<S>(count));
  } else {
    return _mm256_maskload_pd(from, first_lanes<S>(count));
  }
#else
  Pack<S> pack{};
  for (Index i = 0; i < kLanes<S>; ++i) pack[i] = i < count ? from[i] : 0;
  return pack;
#endif
}

/// Writes the first `count` lanes, or all if there are fewer.
template <class S>
[[gnu::always_inline]] inline void store_up_to(S* to, Index count, Pack<S> pack) {
  if (count >= kLanes<S>) return store(to, pack);
#if defined(__AVX512F__)
  if constexpr (sizeof(S) == 4) {
    _mm512_mask_storeu_ps(to, (1U << count) - 1, pack);
  } else {
    _mm512_mask_storeu_pd(to, (1U << count) - 1, pack);
  }
#elif defined(__AVX__)
  if constexpr (sizeof(S) == 4) {
    _mm256_maskstore_ps(to, first_lanes<S>(count), pack);
  } else {
    _mm256_maskstore_pd(to, first_lanes<S>(count), pack);
  }
#else
  for (Index i = 0; i < kLanes<S>; ++i) {
    if (i < count) to[i] = pack[i];
  }
#endif
}

}  // namespace DIFFEO_INSTRUCTION_SET
}  // namespace diffeo
