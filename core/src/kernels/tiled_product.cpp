// C = A B in tiles of C that stay in registers, after Goto and van de Geijn (2008). Each step of
// the sum loads a few Packs from a column of A, and multiplies them by single entries of B.
//
// Eigen's product packs both factors first, which small and thin matrices do not repay
// (bench/core/product_bench.cpp). Here B is always read in place, and A whenever it can be.
#include "kernels/tiled_product.hpp"

#include <algorithm>
#include <utility>

#include "diffeo/core/partial_pack.hpp"

namespace diffeo {
namespace {

// A tile of this many Packs by 6 columns nearly fills the 32 or 16 vector registers.
#if defined(__AVX512F__) || defined(__aarch64__)
constexpr int kTilePacks = 4;
#else
constexpr int kTilePacks = 2;
#endif

// The stack buffer for a panel of A, which should fit in the first-level cache.
#ifdef EIGEN_STACK_ALLOCATION_LIMIT
constexpr Index kPanelBytes = std::clamp<Index>(EIGEN_STACK_ALLOCATION_LIMIT, 4096, 32768);
#else
constexpr Index kPanelBytes = 32768;
#endif
// So many columns of B and C are finished before the next, to keep them in the second-level cache.
constexpr Index kBlockColumns = 384;

// Whole tiles of kColumns columns, from column `first` on; returns the first column left over. The
// columns of a are readable for kPacks whole Packs. Inlined, the loop would run out of registers.
template <int kPacks, int kColumns, class S>
[[gnu::noinline]] Index multiply_tiles(const Strided<S>& c, const Strided<const S>& a,
                                       const Strided<const S>& b, Index first, bool add) {
  const Index c_across = c.across;
  const Index last_rows = c.rows - (kPacks - 1) * kLanes<S>;
  for (; first + kColumns <= c.cols; first += kColumns) {
    S* corner = &c(0, first);
    Pack<S> sums[kColumns][kPacks];
#pragma GCC unroll 32
    for (int n = 0; n < kColumns * kPacks; ++n) {
      const int j = n / kPacks, p = n % kPacks;
      const Index count = p + 1 < kPacks ? kLanes<S> : last_rows;
      sums[j][p] = add ? load_up_to(corner + j * c_across + p * kLanes<S>, count) : Pack<S>{};
    }
    const S* a_column = a.data;
    const S* b_row = &b(0, first);
    for (Index k = a.cols; k > 0; --k, a_column += a.across, b_row += b.down) {
#pragma GCC unroll 32
      for (int n = 0; n < kColumns * kPacks; ++n) {
        const int j = n / kPacks, p = n % kPacks;
        sums[j][p] += load(a_column + p * kLanes<S>) * b_row[j * b.across];
      }
    }
#pragma GCC unroll 32
    for (int n = 0; n < kColumns * kPacks; ++n) {
      const int j = n / kPacks, p = n % kPacks;
      const Index count = p + 1 < kPacks ? kLanes<S> : last_rows;
      store_up_to(corner + j * c_across + p * kLanes<S>, count, sums[j][p]);
    }
  }
  return first;
}

// A row of tiles, for a c whose columns take kPacks Packs or fewer.
template <int kPacks, class S>
void multiply_panel(const Strided<S>& c, const Strided<const S>& a, const Strided<const S>& b,
                    bool add) {
  if constexpr (kPacks > 1) {
    if (c.rows <= (kPacks - 1) * kLanes<S>) return multiply_panel<kPacks - 1>(c, a, b, add);
  }
  constexpr int wide = kPacks == kTilePacks ? 6 : 8;
  Index j = 0;
  if constexpr (kUnrolls && kPacks == kTilePacks) {
    // Narrow tiles wait for their own sums, so tiles of 5 make the columns come out even.
    const Index fives = (wide - c.cols % wide) % wide * 5;
    if (fives > 0 && fives <= c.cols)
      j = multiply_tiles<kPacks, 5>(c.block(0, 0, c.rows, fives), a, b, 0, add);
  }
  if (kUnrolls && j + wide <= c.cols) j = multiply_tiles<kPacks, wide>(c, a, b, j, add);
  if (kUnrolls && j + 4 <= c.cols) j = multiply_tiles<kPacks, 4>(c, a, b, j, add);
  if (j + 2 <= c.cols) j = multiply_tiles<kPacks, 2>(c, a, b, j, add);
  if (j < c.cols) multiply_tiles<kPacks, 1>(c, a, b, j, add);
}

// Transposes a square of Packs in registers, by swapping its off-diagonal blocks of each size.
template <Index kSize, class P, Index... kLane>
[[gnu::always_inline]] inline void swap_blocks(P* rows,
                                               std::integer_sequence<Index, kLane...> lanes) {
  constexpr Index n = sizeof...(kLane);
#pragma GCC unroll 16
  for (Index i = 0; i < n; ++i) {
    if ((i & kSize) != 0) continue;
    const P upper = rows[i];
    const P lower = rows[i + kSize];
    rows[i] = __builtin_shufflevector(upper, lower,
                                      ((kLane & kSize) != 0 ? n + kLane - kSize : kLane)...);
    rows[i + kSize] = __builtin_shufflevector(
        upper, lower, ((kLane & kSize) != 0 ? n + kLane : kLane + kSize)...);
  }
  if constexpr (kSize > 1) swap_blocks<kSize / 2>(rows, lanes);
}

// Copies a block of at most kLanes x kLanes entries with contiguous rows into whole Packs, one for
// each column.
template <class S>
[[gnu::always_inline]] inline void transpose_square(Strided<const S> from, S* to, Index to_across) {
  constexpr Index n = kLanes<S>;
  Pack<S> square[n];
#pragma GCC unroll 16
  for (Index i = 0; i < n; ++i)
    square[i] = i < from.rows ? load_up_to(from.data + i * from.down, from.cols) : Pack<S>{};
  swap_blocks<n / 2>(square, std::make_integer_sequence<Index, n>());
#pragma GCC unroll 16
  for (Index j = 0; j < n; ++j) {
    if (j < from.cols) store(to + j * to_across, square[j]);
  }
}

// A copy of `a` in `buffer`, with each column padded to whole Packs.
template <class S>
Strided<const S> packed_copy(Strided<const S> a, S* buffer) {
  const Index height = padded<S>(a.rows);
  for (Index i = 0; i < a.rows; i += kLanes<S>) {
    if (a.down == 1) {
      for (Index k = 0; k < a.cols; ++k)
        store(buffer + i + k * height, load_up_to(&a(i, k), a.rows - i));
    } else {
      constexpr Index n = kLanes<S>;
      Index k = 0;
      for (; i + n <= a.rows && k + n <= a.cols; k += n) {  // Whole squares need no checks.
        transpose_square<S>({&a(i, k), n, n, a.down, 1}, buffer + i + k * height, height);
      }
      for (; k < a.cols; k += n)
        transpose_square(a.block(i, k, n, n), buffer + i + k * height, height);
    }
  }
  return {buffer, a.rows, a.cols, 1, height};
}

template <class S>
void multiply_in_tiles(Strided<S> c, Strided<const S> a, Strided<const S> b, bool add) {
  // One column needs a tall tile, or its few sums would wait for one another.
  constexpr Index tall = 8 * kLanes<S>;
  while (kUnrolls && c.cols == 1 && a.down == 1 && c.rows >= tall) {
    multiply_tiles<8, 1>(c.block(0, 0, tall, 1), a, b, 0, add);
    c = c.block(tall, 0, c.rows, 1);
    a = a.block(tall, 0, a.rows, a.cols);
  }
  constexpr Index capacity = kPanelBytes / sizeof(S);
  constexpr Index height = kTilePacks * kLanes<S>;
  alignas(kPackBytes) S buffer[capacity];
  const Index depth = a.rows <= height / 2 ? 2 * capacity / height : capacity / height;
  for (Index j = 0; j < c.cols; j += kBlockColumns) {
    for (Index k = 0; k < a.cols; k += depth) {
      for (Index i = 0; i < c.rows; i += height) {
        Strided<const S> panel = a.block(i, k, height, depth);
        const bool readable = panel.down == 1 && panel.rows % kLanes<S> == 0;
        // Columns far apart evict each other from the cache, so many uses repay a copy.
        const bool scattered = panel.across > height && c.cols - j >= 48;
        if (!readable || scattered) panel = packed_copy(panel, buffer);
        multiply_panel<kTilePacks>(c.block(i, j, height, kBlockColumns), panel,
                                   b.block(k, j, depth, kBlockColumns), add || k > 0);
      }
    }
  }
}

// With few rows, a tile would leave most lanes idle. If the columns of b are contiguous, each entry
// of c is an inner product, whose lanes run along the sum.
template <class S>
void multiply_by_inner_products(Strided<S> c, Strided<const S> a, Strided<const S> b, bool add) {
  constexpr Index depth = kPanelBytes / sizeof(S) / 2;
  alignas(kPackBytes) S buffer[depth];
  for (Index first = 0; first < a.cols; first += depth) {
    const Index count = std::min(depth, a.cols - first);
    for (Index i = 0; i < c.rows; ++i) {
      const S* row = &a(i, first);
      if (a.across != 1) {
        for (Index k = 0; k < count; ++k) buffer[k] = a(i, first + k);
        row = buffer;
      }
      for (Index j = 0; j < c.cols; ++j) {
        const S* column = &b(first, j);
        Pack<S> even{};
        Pack<S> odd{};
        Index k = 0;
        for (; k + 2 * kLanes<S> <= count; k += 2 * kLanes<S>) {
          even += load(row + k) * load(column + k);
          odd += load(row + k + kLanes<S>) * load(column + k + kLanes<S>);
        }
        for (; k < count; k += kLanes<S>) {
          even += load_up_to(row + k, count - k) * load_up_to(column + k, count - k);
        }
        c(i, j) = (add || first > 0 ? c(i, j) : 0) + sum_of_lanes<S>(even + odd);
      }
    }
  }
}

// If instead the rows of b are contiguous, the lanes run along them: c^T = b^T a^T.
template <class S>
void multiply_transposed(Strided<S> c, Strided<const S> a, Strided<const S> b, bool add) {
  if (c.across == 1)
    return multiply_in_tiles<S>({c.data, c.cols, 1, 1, 1}, b.transposed(), a.transposed(), add);
  constexpr Index width = kTilePacks * kLanes<S>;
  alignas(kPackBytes) S buffer[width * kLanes<S>];
  for (Index first = 0; first < c.cols; first += width) {
    const Strided<S> part = c.block(0, first, c.rows, width);
    multiply_in_tiles<S>({buffer, part.cols, part.rows, 1, width},
                         b.block(0, first, b.rows, width).transposed(), a.transposed(), false);
    for (Index j = 0; j < part.cols; ++j) {
      for (Index i = 0; i < part.rows; ++i)
        part(i, j) = (add ? part(i, j) : 0) + buffer[j + i * width];
    }
  }
}

}  // namespace

template <InstructionSet kSet, class S>
void multiply_strided(const Strided<S>& c, const Strided<const S>& a, const Strided<const S>& b,
                      bool add) {
  static_assert(kSet == kCompiledFor);
  const bool few_rows = c.rows == 1 || 4 * c.rows <= kLanes<S>;
  const bool long_sum = a.cols >= std::min<Index>(16 * c.rows, 2 * kLanes<S>);
  const bool nearly_a_vector = a.across == 1 && c.cols <= 3;
  if (b.down == 1 && long_sum && (few_rows || nearly_a_vector)) {
    multiply_by_inner_products(c, a, b, add);
  } else if (b.across == 1 && few_rows && c.cols > c.rows) {
    multiply_transposed(c, a, b, add);
  } else {
    multiply_in_tiles(c, a, b, add);
  }
}

template void multiply_strided<kCompiledFor>(const Strided<float>&, const Strided<const float>&,
                                             const Strided<const float>&, bool);
template void multiply_strided<kCompiledFor>(const Strided<double>&, const Strided<const double>&,
                                             const Strided<const double>&, bool);

}  // namespace diffeo
