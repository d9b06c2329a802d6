#include "diffeo/flows/columns.hpp"

#include <algorithm>
#include <cmath>

namespace diffeo::flows {
namespace {

struct Spread {
  Eigen::ArrayXd deviation;
  Eigen::ArrayXd size;  // What a column's rounding errors are in proportion to.

  explicit Spread(ConstMatrixRef<double> samples)
      : deviation(samples.cols()), size(samples.cols()) {
    for (Index j = 0; j < samples.cols(); ++j) {
      // Counted from the first entry, a constant column is exactly 0.
      const auto offsets = samples.col(j).array() - samples(0, j);
      deviation[j] = std::sqrt((offsets - offsets.mean()).square().mean());
      size[j] = std::abs(samples(0, j));
    }
    const double widest = deviation.maxCoeff();
    size = size.max(widest > 0 ? std::min(widest, 1.0) : 1.0);
  }

  bool is_constant(Index j) const { return deviation[j] <= 1e-12 * size[j]; }
};

}  // namespace

std::vector<Index> constant_columns(ConstMatrixRef<double> samples) {
  const Spread spread(samples);
  std::vector<Index> columns;
  for (Index j = 0; j < samples.cols(); ++j) {
    if (spread.is_constant(j)) columns.push_back(j);
  }
  return columns;
}

Vector<double> noise_floor(ConstMatrixRef<double> samples) {
  const Spread spread(samples);
  Vector<double> floor(samples.cols());
  for (Index j = 0; j < samples.cols(); ++j) {
    floor[j] = spread.is_constant(j) ? 1e-6 * spread.size[j] : 1e-4 * spread.deviation[j];
  }
  return floor;
}

Vector<double> rounding_steps(ConstMatrixRef<double> samples) {
  // A rounding that so many rows do not show is too fine to matter.
  const Index count = std::min<Index>(samples.rows(), 512);
  const Spread spread(samples);
  Vector<double> steps = Vector<double>::Zero(samples.cols());
  for (Index j = 0; j < samples.cols(); ++j) {
    if (spread.is_constant(j)) continue;
    // With the two ends, a rare other value is seen wherever it stands.
    std::vector<double> values = {samples.col(j).minCoeff(), samples.col(j).maxCoeff()};
    Random random(0);
    for (Index i = 0; i < count; ++i) {
      // One row from each stretch, since evenly spaced rows could be in step with a period.
      const double place = (static_cast<double>(i) + random.uniform()) / count * samples.rows();
      values.push_back(samples(static_cast<Index>(place), j));
    }
    std::sort(values.begin(), values.end());
    std::vector<double> gaps;
    for (std::size_t i = 1; i < values.size(); ++i) {
      const double gap = values[i] - values[i - 1];
      if (gap > 1e-14 * std::abs(values[i])) gaps.push_back(gap);
    }
    if (gaps.empty() || 2 * (std::ssize(gaps) + 1) > count) continue;
    std::sort(gaps.begin(), gaps.end());
    steps[j] = gaps[gaps.size() / 4];
  }
  return steps;
}

void add_rounding_noise(MatrixRef<double> samples, ConstVectorRef<double> steps, Random& random) {
  for (Index j = 0; j < steps.size(); ++j) {
    if (steps[j] == 0) continue;
    for (double& entry : samples.col(j)) entry += steps[j] * random.uniform(-0.5, 0.5);
  }
}

}  // namespace diffeo::flows
