#include "cluster/neighbours.hpp"

#include <vector>

#include "diffeo/core/parallel.hpp"
#include "diffeo/core/product.hpp"

namespace diffeo::flows {
namespace {

Vector<double> squared_norms(ConstMatrixRef<double> rows) {
  Vector<double> squares = Vector<double>::Zero(rows.rows());
  for (Index j = 0; j < rows.cols(); ++j) squares += rows.col(j).cwiseAbs2();
  return squares;
}

}  // namespace

void for_each_query(ConstMatrixRef<double> points, ConstMatrixRef<double> queries, int threads,
                    FunctionRef<void(Index, VectorRef<double>)> visit) {
  constexpr Index kQueries = 48;
  const Vector<double> point_squares = squared_norms(points);
  const Vector<double> query_squares = squared_norms(queries);
  std::vector<Matrix<double>> blocks(worker_count(threads));
  parallel_for((queries.rows() + kQueries - 1) / kQueries, threads, [&](Index block, int worker) {
    const Index first = block * kQueries;
    Matrix<double>& squares = blocks[worker];
    squares.resize(points.rows(), std::min(kQueries, queries.rows() - first));
    multiply<double>(squares, points, queries.middleRows(first, squares.cols()),
                     {.transpose_b = true});
    for (Index i = 0; i < squares.cols(); ++i) {
      squares.col(i) = (point_squares - 2 * squares.col(i)).array() + query_squares[first + i];
      visit(first + i, squares.col(i));
    }
  });
}

}  // namespace diffeo::flows
