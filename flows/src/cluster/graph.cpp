#include "diffeo/flows/cluster/graph.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "cluster/neighbours.hpp"
#include "cluster/rows.hpp"

namespace diffeo::flows {
namespace {

constexpr int kNeighbours = 4;
constexpr float kFar = std::numeric_limits<float>::infinity();

/// All lengths in this file are squared.
struct Edge {
  Index from = 0;
  Index to = 0;
  float length = 0;
  bool cut = false;
};

/// c_i. Copies of a point are no neighbours, or whole-number data would be all gaps.
float core_distance(ConstVectorRef<double> squares, double point_square) {
  const double rounding = 1e-13 * point_square;
  std::array<double, kNeighbours> nearest;
  nearest.fill(kFar);
  for (double square : squares) {
    if (square >= nearest.back() || square <= rounding) continue;
    for (double& kept : nearest) {
      if (square < kept) std::swap(square, kept);
    }
  }
  return static_cast<float>(nearest.back());
}

/// Prim's algorithm. The edges come back from short to long.
std::vector<Edge> spanning_tree(const Matrix<float>& distances, Eigen::ArrayXf cores) {
  const Index n = distances.rows();
  Eigen::ArrayXf to_tree = Eigen::ArrayXf::Constant(n, kFar);
  Eigen::ArrayXi via = Eigen::ArrayXi::Zero(n);
  std::vector<Edge> edges;
  for (Index newest = 0; std::ssize(edges) < n - 1;) {
    const float own_core = cores[newest];
    cores[newest] = to_tree[newest] = kFar;  // No edge leads to a point of the tree again.
    const Eigen::ArrayXf lengths = distances.col(newest).array().max(cores).max(own_core);
#pragma omp simd
    for (Index i = 0; i < n; ++i)
      via[i] = lengths[i] < to_tree[i] ? static_cast<int>(newest) : via[i];
    to_tree = to_tree.min(lengths);
    newest = place_of_minimum(to_tree);
    edges.push_back({via[newest], newest, to_tree[newest]});
  }
  std::stable_sort(edges.begin(), edges.end(),
                   [](const Edge& a, const Edge& b) { return a.length < b.length; });
  return edges;
}

/// Groups of points that grow edge by edge: union-find. A group has the label of any of its points.
struct Groups {
  explicit Groups(const std::vector<Index>& point_labels)
      : parents(indices(std::ssize(point_labels))),
        sizes(parents.size(), 1),
        labels(point_labels) {}

  Index find(Index point) {
    while (parents[point] != point) point = parents[point] = parents[parents[point]];
    return point;
  }
  void join(Index a, Index b) {
    parents[a] = b;
    sizes[b] += sizes[a];
    labels[b] = std::max(labels[a], labels[b]);
  }

  std::vector<Index> parents;
  std::vector<Index> sizes;
  std::vector<Index> labels;
};

/// Cuts between labels, and makes `more_cuts` that have `many` points on both sides.
void cut_tree(std::vector<Edge>& edges, const std::vector<Index>& labels, Index many,
              Index more_cuts) {
  Groups groups(labels);
  std::vector<Edge*> bridges;
  for (Edge& edge : edges) {
    const Index a = groups.find(edge.from);
    const Index b = groups.find(edge.to);
    const bool both_labelled = std::min(groups.labels[a], groups.labels[b]) != kUnlabelled;
    edge.cut = both_labelled && groups.labels[a] != groups.labels[b];
    if (edge.cut) continue;
    if (!both_labelled && std::min(groups.sizes[a], groups.sizes[b]) >= many)
      bridges.push_back(&edge);
    groups.join(a, b);
  }
  for (; more_cuts > 0 && !bridges.empty(); --more_cuts, bridges.pop_back())
    bridges.back()->cut = true;
}

/// A cluster without labels gets at least `least_share` of an equal share of the points.
Result<std::vector<Index>> parts_of(std::vector<Edge>& edges, const std::vector<Index>& labels,
                                    Index clusters, double least_share) {
  std::vector<Index> unused = indices(clusters);
  for (const Index label : labels) std::erase(unused, label);
  const auto many = static_cast<Index>(least_share * std::ssize(labels) / clusters);
  cut_tree(edges, labels, std::max<Index>(many, kNeighbours + 1),
           std::min(std::ssize(unused), clusters - 1));

  Groups groups(labels);
  for (const Edge& edge : edges) {
    if (!edge.cut) groups.join(groups.find(edge.from), groups.find(edge.to));
  }
  std::vector<Index> parts(labels.size());
  for (Index i = 0; i < std::ssize(parts); ++i) {
    Index& label = groups.labels[groups.find(i)];
    if (label == kUnlabelled) {
      label = unused.back();
      unused.pop_back();
    }
    parts[i] = label;
  }
  if (unused.empty()) return parts;
  return fail("the neighbourhood graph does not fall into ", clusters, " parts; try another start");
}

double narrowest_gap(const std::vector<Edge>& edges, const std::vector<Index>& parts,
                     const Eigen::ArrayXf& cores, Index clusters) {
  std::vector<std::vector<float>> sorted(clusters);
  for (Index i = 0; i < cores.size(); ++i) sorted[parts[i]].push_back(cores[i]);
  for (std::vector<float>& list : sorted) std::sort(list.begin(), list.end());
  const auto median = [&](Index point) {
    return sorted[parts[point]][sorted[parts[point]].size() / 2];
  };
  float gap = kFar;
  for (const Edge& edge : edges) {
    if (edge.cut) gap = std::min(gap, edge.length / std::max(median(edge.from), median(edge.to)));
  }
  return std::sqrt(gap);
}

}  // namespace

Result<GraphPartition> graph_partition(ConstMatrixRef<double> samples, const GraphOptions& options,
                                       const Priors& priors) {
  if (options.clusters < 1 || options.clusters > kMaxClusters) {
    return fail("clusters is ", options.clusters, "; it must be from 1 to ", kMaxClusters);
  }
  if (std::min(samples.rows(), options.points) <= kNeighbours || samples.cols() < 1) {
    return fail("a neighbourhood graph needs more than ", kNeighbours, " points");
  }
  DIFFEO_TRY(validate_samples(samples, samples.cols()));
  DIFFEO_TRY(validate(priors, samples.rows(), options.clusters));
  const Matrix<double> all = standardized(samples);
  Random random(options.seed);
  const std::vector<Index> rows = some_of(indices(all.rows()), options.points, priors, random);
  const Subset some = subset(all, priors, rows);
  const Matrix<double>& points = some.samples;
  const std::vector<Index> labels = labels_of(some);

  Matrix<float> distances(points.rows(), points.rows());
  Eigen::ArrayXf cores(points.rows());
  for_each_query(points, points, options.threads, [&](Index i, VectorRef<double> squares) {
    distances.col(i) = squares.cast<float>();
    cores[i] = core_distance(squares, points.row(i).squaredNorm());
  });
  if (!cores.allFinite()) return fail("too few of the points differ for a neighbourhood graph");
  std::vector<Edge> edges = spanning_tree(distances, cores);
  // A clear gap between large groups counts for more than a wider one around a small group.
  Result<std::vector<Index>> parts = parts_of(edges, labels, options.clusters, 0.3);
  if (!parts || narrowest_gap(edges, *parts, cores, options.clusters) < kClearGap) {
    parts = parts_of(edges, labels, options.clusters, 0.05);
  }
  DIFFEO_TRY(parts);
  GraphPartition result{std::vector<Index>(all.rows(), kUnlabelled),
                        narrowest_gap(edges, *parts, cores, options.clusters)};
  if (options.assign_all && points.rows() < all.rows()) {
    for_each_query(points, all, options.threads, [&](Index i, VectorRef<double> squares) {
      result.clusters[i] = priors.label(i);
      if (priors.label(i) == kUnlabelled) result.clusters[i] = (*parts)[place_of_minimum(squares)];
    });
  }
  for (std::size_t i = 0; i < rows.size(); ++i) result.clusters[rows[i]] = (*parts)[i];
  return result;
}

}  // namespace diffeo::flows
