#include "image/layers.hpp"

#include <cmath>

#include "diffeo/shape/network/blocks.hpp"

namespace diffeo::shape {
namespace {

constexpr double kSplineLipschitzLimit = 0.95;
constexpr int kMostSplineLayers = 6;  // Each can halve a length.
constexpr int kMostShares = 3;        // A layer takes at least a third of what is left.

/// The largest plane below x whose neighbours differ by at most `slope`.
Plane lower_envelope(Plane x, float slope) {
  for (int axis = 0; axis < 2; ++axis) {
    for (Index j = 1; j < x.cols(); ++j) x.col(j) = x.col(j).min(x.col(j - 1) + slope);
    for (Index j = x.cols() - 1; j > 0; --j) x.col(j - 1) = x.col(j - 1).min(x.col(j) + slope);
    x = x.transpose().eval();
  }
  return x;
}

/// Midway between the lower and the upper envelope, which is x itself away from its steep places.
Plane no_steeper_than(const Plane& x, float slope) {
  return (lower_envelope(x, slope) - lower_envelope(-x, slope)) / 2;
}

}  // namespace

Matrix<double> layers_of(Field d, const SplineBasis& basis, int threads) {
  const auto weights_of = [](const Field& field) -> Vector<double> {
    return field.reshaped().cast<double>();
  };
  const auto steepness = [&](const Field& field) {
    Vector<double> unused(basis.size());
    Arena scratch;
    return basis.lipschitz_bound(weights_of(field), unused, scratch) / kSplineLipschitzLimit;
  };
  const Matrix<double> nodes = node_places(d).leftCols(2).cast<double>();
  const Eigen::DiagonalMatrix<double, 2> cells(cells_of(d));
  // Where the layers that are still to come must take the nodes.
  const Field at_nodes = each_component(d, spline_values);
  Matrix<double> targets =
      nodes + at_nodes.reshaped(nodes.rows(), 2).matrix().cast<double>() * cells.inverse();

  Matrix<double> layers(basis.size(), kMostSplineLayers);
  for (int left = kMostSplineLayers;; --left) {
    const double steep = steepness(d);
    const double shares = std::clamp<double>(std::ceil(steep), 1, std::min(left, kMostShares));
    d /= static_cast<float>(shares);
    if (steep > shares) {
      d = each_component(d,
                         [](PlaneRef c) { return no_steeper_than(c, kSplineLipschitzLimit / 2); });
    }
    layers.col(left - 1) = weights_of(d);
    if (shares == 1) return layers.rightCols(kMostSplineLayers - left + 1);

    for_each_block(nodes.rows(), threads, [&](Index first, Index count, int) {
      basis.invert_layer(layers.col(left - 1), targets.middleRows(first, count));
    });
    const Matrix<float> rest = ((targets - nodes) * cells).cast<float>();
    d = each_component(rest.reshaped(d.rows(), d.cols()), spline_coefficients);
  }
}

}  // namespace diffeo::shape
