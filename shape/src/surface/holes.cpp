#include "surface/holes.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

namespace diffeo::shape {
namespace {

constexpr int kRelaxations = 40;

/// In each column with two numbers or more, NaN gives way to the line through the nearest two.
void bridge_columns(Matrix<double>& values) {
  for (auto column : values.colwise()) {
    std::vector<Index> known;
    for (Index i = 0; i < column.size(); ++i) {
      if (!std::isnan(column[i])) known.push_back(i);
    }
    if (known.size() < 2) continue;
    for (Index i = 0; i < column.size(); ++i) {
      if (!std::isnan(column[i])) continue;
      const auto next = std::upper_bound(known.begin() + 1, known.end() - 1, i);
      const double t = static_cast<double>(i - next[-1]) / static_cast<double>(*next - next[-1]);
      column[i] = std::lerp(column[next[-1]], column[*next], t);
    }
  }
}

}  // namespace

Result<Holes> Holes::of(ConstMatrixRef<double> values, std::string_view sample) {
  Holes holes;
  if (std::isfinite(values.sum())) return holes;
  if (Index i = 0, j = 0; values.array().isInf().maxCoeff(&i, &j)) {
    return fail("the ", sample, " in row ", i, ", column ", j,
                " is infinite; NaN marks a missing one");
  }
  holes.known_ = !values.array().isNaN();
  const auto corner = [&](Index i, Index j) {
    return holes.known_.block(i, j, values.rows() - 1, values.cols() - 1);
  };
  if ((corner(0, 0) && corner(0, 1) && corner(1, 0) && corner(1, 1)).any()) return holes;
  return fail("so many ", sample, "s are missing that no four make a cell");
}

Matrix<double> Holes::filled(Matrix<double> values) const {
  if (known_.size() == 0) return values;
  values = known_.select(values, std::numeric_limits<double>::quiet_NaN());
  for (int axis = 0; axis < 2; ++axis) {
    bridge_columns(values);
    values = values.transpose().eval();
  }
  // Each bridge was built alone. Moving points to the middle of their neighbours joins them up.
  for (int sweep = 0; sweep < kRelaxations; ++sweep) {
    for (Index j = 1; j + 1 < values.cols(); ++j) {
      for (Index i = 1; i + 1 < values.rows(); ++i) {
        if (known_(i, j)) continue;
        values(i, j) =
            (values(i - 1, j) + values(i + 1, j) + values(i, j - 1) + values(i, j + 1)) / 4;
      }
    }
  }
  return values;
}

std::function<double(double, double)> Holes::presence() const {
  if (known_.size() == 0) return nullptr;
  return [known = std::make_shared<const Eigen::ArrayXX<bool>>(known_)](double u, double v) {
    const Eigen::Array2d last(known->rows() - 1, known->cols() - 1),
        at = last * Eigen::Array2d(u, v);
    const Eigen::Array2d cell = at.floor().max(0).min(last - 1), t = at - cell;
    if (!((t - 0.5).abs() < 0.5 + 1e-6).all()) return 0.0;  // Outside the square.
    const Eigen::Matrix2d corners =
        known->block<2, 2>(std::lround(cell[0]), std::lround(cell[1])).cast<double>();
    return Eigen::Vector2d(1 - t[0], t[0]).dot(corners * Eigen::Vector2d(1 - t[1], t[1]));
  };
}

}  // namespace diffeo::shape
