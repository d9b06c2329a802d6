#include "surface/registration.hpp"

#include <cmath>

#include "diffeo/core/parallel.hpp"

namespace diffeo::shape {
namespace {

/// Of the cells of one surface.
struct Tally {
  double energy = 0;
  double matched = 0;  // How many are known on both surfaces,
  double least = std::numeric_limits<double>::infinity(), most = 0;  // and J over all.

  void add(const Tally& other) {
    energy += other.energy;
    matched += other.matched;
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
};

}  // namespace

Matrix<double> warped_transform(const SmoothShape& b, Transform transform,
                                const Matrix<double>& state) {
  return state.col(2).cwiseSqrt().asDiagonal() * transform_at(b, transform, state.leftCols(2));
}

SurfaceAlignment measured(const Registration& found, Transform transform, Index rows, Index cols,
                          int threads) {
  const SurfaceWarp warp(found.basis, found.weights, found.pose), back = inverse(warp);
  Network network(found.basis, 0);
  network.weights = found.weights;
  const Surface posed = found.moving.composed(found.pose);
  const SmoothShape fixed = found.fixed.smooth(), moving = posed.smooth();
  const double zoom = std::abs(found.pose.linear().determinant());

  const auto tally_at = [&](const Matrix<double>& points) {
    const Matrix<double> state = network(points, 1);
    const Vector<double> errors =
        (transform_at(fixed, transform, points).lazyProduct(found.rotation) -
         warped_transform(moving, transform, state))
            .rowwise()
            .squaredNorm();
    Tally tally{.least = zoom * state.col(2).minCoeff(), .most = zoom * state.col(2).maxCoeff()};
    for (Index n = 0; n < points.rows(); ++n) {
      if (!found.fixed.knows(points(n, 0), points(n, 1)) || !posed.knows(state(n, 0), state(n, 1)))
        continue;
      tally.energy += errors[n] / (1 + zoom * state(n, 2));
      tally.matched += 1;
    }
    return tally;
  };
  const bool at_rest = found.weights.size() == 0 && found.pose.matrix().isIdentity(0);
  std::vector<std::array<Tally, 2>> by_row(rows);
  parallel_for(rows, threads, [&](Index i, int) {
    Matrix<double> centres = cell_centres(1, cols);
    centres.col(0).setConstant((static_cast<double>(i) + 0.5) / static_cast<double>(rows));
    by_row[i][0] = tally_at(centres);
    by_row[i][1] = at_rest ? by_row[i][0] : tally_at(back(centres, 1));
  });
  Tally on_fixed, on_moving;
  for (const auto& [first, second] : by_row) {
    on_fixed.add(first);
    on_moving.add(second);
  }

  SurfaceAlignment match{
      .distance = std::sqrt((on_fixed.energy + on_moving.energy) / on_fixed.matched),
      .min_jacobian = on_fixed.least,
      .overlap = on_fixed.matched / static_cast<double>(rows * cols),
      .warp = warp,
      .rotation = found.rotation,
      .convergence = found.convergence};
  if (found.swapped) {  // A change of variables shows that the inverse has the same distance.
    match.min_jacobian = 1 / on_moving.most;
    match.overlap = on_moving.matched / static_cast<double>(rows * cols);
    match.warp = back;
    match.rotation = match.rotation.transpose().eval();
  }
  return match;
}

}  // namespace diffeo::shape
