#include "diffeo/shape/surface/align.hpp"

#include <cmath>

#include "diffeo/core/parallel.hpp"
#include "diffeo/shape/network/train.hpp"
#include "surface/registration.hpp"

namespace diffeo::shape {
namespace {

constexpr Index kMinMeasuringGrid = 128;

Surface scaled(const Surface& surface, double factor) {
  return surface.moved(factor * Eigen::Matrix3d::Identity(), Eigen::Vector3d::Zero());
}

/// The match of B to A, with its distances by the midpoint rule, one row of cells at a time.
SurfaceAlignment measured(const Registration& found, const SurfaceAlignOptions& options) {
  const Index least = std::max<Index>(2 * found.grid, kMinMeasuringGrid);
  const Index rows = std::max({least, found.fixed.rows(), found.moving.rows()});
  const Index cols = std::max({least, found.fixed.cols(), found.moving.cols()});
  const SmoothShape fixed = found.fixed.smooth(), moving = found.moving.smooth();
  Vector<double> before(rows), after(rows), unwarped(rows), warped(rows), smallest(rows);
  parallel_for(rows, options.threads, [&](Index i, int) {
    Matrix<double> points = cell_centres(1, cols);
    points.col(0).setConstant((static_cast<double>(i) + 0.5) / static_cast<double>(rows));
    const Matrix<double> state = found.network(points, 1);
    const Matrix<double> q = transform_at(fixed, options.transform, points);
    const Matrix<double> r = transform_at(moving, options.transform, points);
    const Matrix<double> warped_r = warped_transform(moving, options.transform, state);
    before[i] = (q - r).squaredNorm();
    after[i] = (q.lazyProduct(found.rotation) - warped_r).squaredNorm();
    unwarped[i] = r.squaredNorm();
    warped[i] = warped_r.squaredNorm();
    smallest[i] = found.swapped ? 1 / state.col(2).maxCoeff() : state.col(2).minCoeff();
  });

  const auto cells = static_cast<double>(rows * cols);
  const double energy = after.sum() + hidden_energy(unwarped.sum(), warped.sum(), rows * cols);
  SurfaceAlignment match{.distance = std::sqrt(energy / cells),
                         .initial_distance = std::sqrt(before.sum() / cells),
                         .min_jacobian = smallest.minCoeff(),
                         .warp = {found.basis, found.network.weights},
                         .rotation = found.rotation,
                         .convergence = found.convergence};
  if (found.swapped) {  // A change of variables shows that the inverse has the same distance.
    match.warp = inverse(match.warp);
    match.rotation.transposeInPlace();
  }
  return match;
}

}  // namespace

Result<void> validate(const SurfaceAlignOptions& options) {
  if (options.method != Method::network && options.method != Method::gradient) {
    return fail("method is ", name(options.method),
                "; surfaces and images take network or gradient");
  }
  if (options.method == Method::gradient) DIFFEO_TRY(check_descent_steps(options.iterations));
  DIFFEO_TRY(check_layers(options.layers));
  if (options.frequency < 1 || options.frequency > kMaxFrequency) {
    return fail("the basis's largest frequency is ", options.frequency, "; it must be from 1 to ",
                kMaxFrequency);
  }
  if (options.grid != 0 && (options.grid < 2 || options.grid > kMaxTrainingGrid)) {
    return fail("grid is ", options.grid, "; it must be from 2 to ", kMaxTrainingGrid);
  }
  return validate(AlignOptions{
      .penalty = options.penalty, .iterations = options.iterations, .threads = options.threads});
}

Result<SurfaceAlignment> align(const Surface& a, const Surface& b,
                               const SurfaceAlignOptions& options) {
  DIFFEO_TRY(validate(options));
  Surface::Mass mass_a, mass_b;
  if (options.rotation || options.scale) {
    if (a.is_image() || b.is_image()) {
      return fail(options.rotation ? "rotation" : "scale",
                  " is set; it moves a surface in space, which means nothing for an image");
    }
    mass_a = a.mass(options.threads);
    mass_b = b.mass(options.threads);
  }
  const bool rescale = options.scale && mass_a.area > 0 && mass_b.area > 0;
  const Surface unit_a = rescale ? scaled(a, 1 / std::sqrt(mass_a.area)) : a;
  const Surface unit_b = rescale ? scaled(b, 1 / std::sqrt(mass_b.area)) : b;

  DIFFEO_ASSIGN(const Registration found, register_in_stages(unit_a, unit_b, options));
  SurfaceAlignment match = measured(found, options);
  if (!std::isfinite(match.distance + match.initial_distance)) {
    return fail("the distance is not finite; a surface or its derivative is infinite or undefined");
  }
  if (match.distance > match.initial_distance) {  // What suited the training grid was no gain.
    match.convergence.loss = match.convergence.initial_loss;
    match = {.distance = match.initial_distance,
             .initial_distance = match.initial_distance,
             .convergence = match.convergence};
  }

  if (rescale) match.scale = std::sqrt(mass_a.area / mass_b.area);
  // The Q-transform depends on the origin, so that stays put.
  if ((options.rotation || options.scale) && options.transform == Transform::srv) {
    match.translation = mass_a.centroid - match.scale * match.rotation * mass_b.centroid;
  }
  return match;
}

SurfaceGrid aligned_surface(const Surface& a, const Surface& b, const SurfaceAlignment& match,
                            int threads) {
  const auto [rows, cols] = a.grid_size();
  return apply(match.warp, b.moved(match.scale * match.rotation, match.translation), rows, cols,
               threads);
}

}  // namespace diffeo::shape
