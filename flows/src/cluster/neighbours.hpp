/// @file
/// Distances between all pairs of rows, as one matrix product, since
///
///     |x - y|^2 = |x|^2 + |y|^2 - 2 x . y.
///
/// That is fast in any dimension and needs no tree. It cancels, so the rows should be centred.
#pragma once

#include <algorithm>

#include "diffeo/core/function_ref.hpp"
#include "diffeo/core/matrix.hpp"

namespace diffeo::flows {

/// Calls visit(i, squares) for each row i of `queries`, with its squared distance from each row of
/// `points`. Rounding may leave a copy of the query a little above or below 0.
void for_each_query(ConstMatrixRef<double> points, ConstMatrixRef<double> queries, int threads,
                    FunctionRef<void(Index, VectorRef<double>)> visit);

/// Where the smallest entry is. Two passes are faster than one that tracks the index.
template <class Values>
Index place_of_minimum(const Values& values) {
  return std::find(values.begin(), values.end() - 1, values.minCoeff()) - values.begin();
}

}  // namespace diffeo::flows
