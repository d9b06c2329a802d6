#include "surface/displacements.hpp"

#include <array>

namespace diffeo::shape {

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
  const auto draw = [&](const std::array<Index, 3>& nodes) {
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

}  // namespace diffeo::shape
