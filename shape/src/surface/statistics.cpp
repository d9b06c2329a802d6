#include "diffeo/shape/surface/statistics.hpp"

#include <cmath>

namespace diffeo::shape {
namespace {

using Corners = std::array<Index, 3>;

/// For each pixel, the displacement phi(x) - x of the point x that has moved there at time tau.
/// The moved grid is drawn triangle by triangle, which works even if it folds on the way.
Matrix<double> displacements_at_pixels(const Matrix<double>& displacements, Index rows, Index cols,
                                       double tau) {
  constexpr double kRounding = 1e-9;
  const Eigen::Array2d last(static_cast<double>(rows - 1), static_cast<double>(cols - 1));
  const auto moved = [&](Index node) -> Eigen::Array2d {
    const Index row = node / cols;
    return Eigen::Array2d(static_cast<double>(row), static_cast<double>(node % cols)) +
           tau * last * displacements.row(node).transpose().array();
  };
  const auto cross = [](const Eigen::Array2d& p, const Eigen::Array2d& q) {
    return p[0] * q[1] - p[1] * q[0];
  };

  Matrix<double> result = displacements;
  const auto draw = [&](const Corners& nodes) {
    const Eigen::Array2d p = moved(nodes[0]), q = moved(nodes[1]), r = moved(nodes[2]);
    const double area = cross(q - p, r - p);
    const Eigen::Array2i from = (p.min(q).min(r) - kRounding).ceil().max(0).cast<int>();
    const Eigen::Array2i to = (p.max(q).max(r) + kRounding).floor().min(last).cast<int>();
    for (int i = from[0]; i <= to[0]; ++i) {
      for (int j = from[1]; j <= to[1]; ++j) {
        const Eigen::Array2d pixel(i, j);
        const double of_q = cross(pixel - p, r - p) / area;
        const double of_r = cross(q - p, pixel - p) / area;
        if (!(of_q >= -kRounding && of_r >= -kRounding && of_q + of_r <= 1 + kRounding)) continue;
        result.row(i * cols + j) = (1 - of_q - of_r) * displacements.row(nodes[0]) +
                                   of_q * displacements.row(nodes[1]) +
                                   of_r * displacements.row(nodes[2]);
      }
    }
  };
  for (Index i = 0; i + 1 < rows; ++i) {
    for (Index node = i * cols; node + 1 < (i + 1) * cols; ++node) {
      draw({node, node + cols, node + 1});
      draw({node + 1, node + cols, node + cols + 1});
    }
  }
  return result;
}

std::vector<SurfaceGrid> morph(const Surface& a, const Surface& b, const SurfaceWarp& warp,
                               Index steps, int threads) {
  const Matrix<double> pixels = grid_nodes(a.rows(), a.cols());
  const Matrix<double> at_nodes = warp(pixels, threads) - pixels;
  std::vector<SurfaceGrid> path;
  for (const double tau : uniform_times(steps)) {
    const Matrix<double> shift = displacements_at_pixels(at_nodes, a.rows(), a.cols(), tau);
    path.push_back({a.rows(), a.cols(),
                    (1 - tau) * a.evaluate(pixels - tau * shift, threads) +
                        tau * b.evaluate(pixels + (1 - tau) * shift, threads)});
  }
  return path;
}

/// The pairs are spread over the threads, so each alignment gets one.
auto distance_between(std::span<const Surface> surfaces, SurfaceAlignOptions options) {
  if (surfaces.size() > 2) options.threads = 1;
  options.progress = nullptr;
  return [surfaces, options](Index i, Index j) -> Result<double> {
    DIFFEO_ASSIGN(const SurfaceAlignment match, align(surfaces[i], surfaces[j], options));
    return match.distance;
  };
}

}  // namespace

Result<std::vector<SurfaceGrid>> interpolate(const Surface& a, const Surface& b,
                                             const SurfaceAlignment& match, Index steps,
                                             int threads) {
  const auto [rows, cols] = a.grid_size();
  const Index most = std::max<Index>(kMaxSurfaceSamples / (rows * cols), 2);
  if (steps < 2 || steps > most) {
    return fail("steps is ", steps, "; for ", rows, " x ", cols, " points it must be from 2 to ",
                most);
  }
  if (a.is_image() && b.is_image()) return morph(a, b, match.warp, steps, threads);

  const Matrix<double> from = a.evaluate(grid_nodes(rows, cols), threads);
  const Matrix<double> to = aligned_surface(a, b, match, threads).points;
  std::vector<SurfaceGrid> path;
  for (const double tau : uniform_times(steps))
    path.push_back({rows, cols, (1 - tau) * from + tau * to});
  return path;
}

Result<Matrix<double>> distance_matrix(std::span<const Surface> surfaces,
                                       const SurfaceAlignOptions& options) {
  DIFFEO_TRY(check(options));
  return distance_matrix(std::ssize(surfaces), distance_between(surfaces, options),
                         {options.threads, options.progress});
}

Result<Vector<double>> distance_shard(std::span<const Surface> surfaces, Shard shard,
                                      const SurfaceAlignOptions& options) {
  DIFFEO_TRY(check(options));
  return distance_shard(std::ssize(surfaces), distance_between(surfaces, options), shard,
                        {options.threads, options.progress});
}

Result<PairFunction> pair_distance(std::span<const Surface> surfaces,
                                   const SurfaceAlignOptions& options) {
  DIFFEO_TRY(check(options));
  return PairFunction(distance_between(surfaces, options));
}

}  // namespace diffeo::shape
