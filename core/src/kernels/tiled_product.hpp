/// @file
/// The product of product.hpp on bare memory, so that it can be compiled for several CPUs.
#pragma once

#include <algorithm>

#include "diffeo/core/dispatch.hpp"

namespace diffeo {

/// A matrix or its transpose: entry (i, j) is data[i * down + j * across]. One of the steps is 1.
template <class T>
struct Strided {
  T* data;
  Index rows, cols;
  Index down, across;

  T& operator()(Index i, Index j) const { return data[i * down + j * across]; }
  Strided transposed() const { return {data, cols, rows, across, down}; }
  /// Cut off at the edges.
  Strided block(Index i, Index j, Index height, Index width) const {
    return {&(*this)(i, j), std::min(height, rows - i), std::min(width, cols - j), down, across};
  }
};

/// c = a b, or c += a b. None of them is empty, and the columns of c are contiguous.
template <InstructionSet kSet, class S>
void multiply_strided(const Strided<S>& c, const Strided<const S>& a, const Strided<const S>& b,
                      bool add);

}  // namespace diffeo
