/// @file
/// One vector register's worth of numbers, for the few loops that must keep their state in
/// registers. Prefer Eigen's arrays or a plain loop wherever those are as fast.
///
///     for (Index i = 0; i + kLanes<S> <= n; i += kLanes<S>) {
///       const Pack<S> v = load(x + i);
///       store(y + i, v > 0 ? v : 2 * v);  // operators act lane by lane, and take scalars too
///     }
///
/// This is the vector extension of GCC and Clang, which compiles for any CPU. It needs no Eigen, so
/// that a kernel can be compiled for several CPUs (dispatch.hpp).
#pragma once

#include <cstddef>
#include <cstring>

#include "diffeo/core/ieee.hpp"

// A name for what this file is compiled for, which keeps Packs of different widths apart.
#ifndef DIFFEO_INSTRUCTION_SET
#define DIFFEO_INSTRUCTION_SET baseline
#endif

namespace diffeo {

using Index = std::ptrdiff_t;  ///< Eigen's.

inline namespace DIFFEO_INSTRUCTION_SET {

#if defined(__AVX512F__)
inline constexpr int kPackBytes = 64;
#elif defined(__AVX__)
inline constexpr int kPackBytes = 32;
#else
inline constexpr int kPackBytes = 16;
#endif

/// Firmware is compiled for size, and does without the unrolled forms of the kernels.
#ifdef __OPTIMIZE_SIZE__
inline constexpr bool kUnrolls = false;
#else
inline constexpr bool kUnrolls = true;
#endif

template <class S>
inline constexpr Index kLanes = kPackBytes / sizeof(S);

template <class S, int kBytes = kPackBytes>
struct PackOf {
  using Type [[gnu::vector_size(kBytes)]] = S;
};

template <class S>
using Pack = typename PackOf<S>::Type;

/// The smallest multiple of kLanes that holds `count` values.
template <class S>
constexpr Index padded(Index count) {
  return (count + kLanes<S> - 1) / kLanes<S> * kLanes<S>;
}

template <class S>
Pack<S> load(const S* from) {
  Pack<S> pack;
  std::memcpy(&pack, from, sizeof pack);
  return pack;
}

template <class S>
void store(S* to, Pack<S> pack) {
  std::memcpy(to, &pack, sizeof pack);
}

/// `value` in every lane.
template <class S>
Pack<S> splat(S value) {
  return value - Pack<S>{};
}

/// Adds the upper half to the lower, until two lanes are left.
template <class S, int kBytes = kPackBytes>
S sum_of_lanes(typename PackOf<S, kBytes>::Type pack) {
  if constexpr (kBytes == 2 * sizeof(S)) {
    return pack[0] + pack[1];
  } else {
    typename PackOf<S, kBytes / 2>::Type halves[2];
    std::memcpy(halves, &pack, kBytes);
    return sum_of_lanes<S, kBytes / 2>(halves[0] + halves[1]);
  }
}

}  // namespace DIFFEO_INSTRUCTION_SET
}  // namespace diffeo
