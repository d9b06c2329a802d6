#include "cluster/k_means.hpp"

#include <cmath>

#include "cluster/neighbours.hpp"

namespace diffeo::flows {
namespace {

constexpr int kLloydIterations = 20;

/// Moves each centre to the mean of its points, if it has any. Returns how many each has.
Vector<double> move_centres(const Matrix<double>& points, const std::vector<Index>& partition,
                            Matrix<double>& centres) {
  Matrix<double> sums = Matrix<double>::Zero(centres.rows(), centres.cols());
  Vector<double> counts = Vector<double>::Zero(centres.rows());
  for (const Index k : partition) {
    if (k != kUnlabelled) ++counts[k];
  }
  for (Index j = 0; j < points.cols(); ++j) {
    for (Index i = 0; i < points.rows(); ++i) {
      if (partition[i] != kUnlabelled) sums(partition[i], j) += points(i, j);
    }
  }
  for (Index k = 0; k < centres.rows(); ++k) {
    if (counts[k] > 0) centres.row(k) = sums.row(k) / counts[k];
  }
  return counts;
}

std::vector<Index> nearest_centres(const Subset& points, const Matrix<double>& centres) {
  std::vector<Index> partition(points.samples.rows());
  for_each_query(centres, points.samples, 1, [&](Index i, VectorRef<double> squares) {
    const Index label = points.priors.label(i);
    partition[i] = label != kUnlabelled ? label : place_of_minimum(squares);
  });
  return partition;
}

Index draw_in_proportion(const Vector<double>& chances, Random& random) {
  double left = random.uniform() * chances.sum();
  Index i = 0;
  while (i < chances.size() - 1 && (left -= chances[i]) >= 0) ++i;
  return i;
}

Matrix<double> first_centres(const Subset& points, Index clusters, bool spread, Random& random) {
  const Matrix<double>& samples = points.samples;
  Matrix<double> centres(clusters, samples.cols());
  const Vector<double> labelled = move_centres(samples, labels_of(points), centres);
  // Each point's squared distance from the centres so far.
  Vector<double> distances = Vector<double>::Constant(samples.rows(), HUGE_VAL);
  const auto take_best = [&](Index k, const Matrix<double>& candidates) {
    Matrix<double> outcomes(samples.rows(), candidates.rows());
    for_each_query(samples, candidates, 1, [&](Index i, VectorRef<double> squares) {
      outcomes.col(i) = squares.cwiseMax(0).cwiseMin(distances);
    });
    const Index best = place_of_minimum(outcomes.colwise().sum().eval());
    centres.row(k) = candidates.row(best);
    distances = outcomes.col(best);
  };
  for (Index k = 0; k < clusters; ++k) {
    if (labelled[k] > 0) take_best(k, centres.row(k));
  }
  for (Index k = 0; k < clusters; ++k) {
    if (labelled[k] > 0) continue;
    const bool greedy = spread && distances[0] < HUGE_VAL;
    // Copies of a centre get no chance.
    const Vector<double> chances =
        greedy ? distances : (distances.array() > 1e-9).cast<double>().matrix().eval();
    std::vector<Index> rows(greedy ? 2 + static_cast<Index>(2 * std::log(clusters)) : 1);
    for (Index& row : rows) row = draw_in_proportion(chances, random);
    take_best(k, subset(samples, {}, rows).samples);
  }
  return centres;
}

}  // namespace

std::vector<Index> random_partition(const Subset& points, Index clusters, Random& random) {
  return nearest_centres(points, first_centres(points, clusters, false, random));
}

std::vector<Index> k_means_partition(const Subset& points, Index clusters, Random& random) {
  Matrix<double> centres = first_centres(points, clusters, true, random);
  std::vector<Index> partition = nearest_centres(points, centres);
  for (int iteration = 0; iteration < kLloydIterations; ++iteration) {
    move_centres(points.samples, partition, centres);
    const std::vector<Index> before = std::exchange(partition, nearest_centres(points, centres));
    if (partition == before) break;
  }
  return partition;
}

}  // namespace diffeo::flows
