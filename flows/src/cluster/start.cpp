#include "cluster/start.hpp"

#include <cmath>

#include "cluster/spreading.hpp"
#include "diffeo/flows/cluster/graph.hpp"

namespace diffeo::flows {
namespace {

/// The share of the samples on which Gaussians may differ from the graph and still keep to it.
constexpr double kNegligibleShare = 0.03;
constexpr Index kMaxFullColumns = 256;

/// The best Gaussian mixture, with full covariances if there are samples enough. If not, they are
/// diagonal, unless another form promises more: full ones after all, or one shared by all frames.
Result<Beginning> gaussian_start(const Subset& data, const ClusterOptions& options) {
  const Index d = data.samples.cols();
  const Index per_cluster = data.samples.rows() / options.clusters;
  Beginning plain{.form = {.clusters = options.clusters,
                           .diagonal = per_cluster < 5 * d || d > kMaxFullColumns,
                           .fixed_weights = options.fixed_weights,
                           .seed = options.seed,
                           .threads = options.threads}};
  if (options.restarts > 0) plain.form.restarts = options.restarts;
  DIFFEO_ASSIGN(plain.gaussians, fit_gaussian_mixture(data.samples, plain.form, data.priors));
  if (!plain.form.diagonal) return plain;

  const Index frames = options.sample_rows;
  const Index width = d / frames;
  Beginning other{.form = plain.form};
  other.form.frames = frames;
  other.form.diagonal =
      per_cluster * frames < 2 * width || width > kMaxFullColumns || d > kMaxFullCovariance;
  if (frames == 1 && other.form.diagonal) return plain;
  DIFFEO_ASSIGN(other.gaussians, fit_gaussian_mixture(data.samples, other.form, data.priors));
  return is_better(other.gaussians, plain.gaussians) ? other : plain;
}

Result<Beginning> random_start(const Subset& data, const ClusterOptions& options, int run) {
  const Matrix<double>& samples = data.samples;
  DIFFEO_ASSIGN(const Gaussian overall,
                fit_gaussian(samples, Vector<double>(), noise_floor(samples), true));
  Beginning beginning{.start = Start::random,
                      .form = {.clusters = options.clusters, .diagonal = true}};
  beginning.gaussians.weights.setConstant(options.clusters, 1.0 / options.clusters);
  const std::vector<Index> rows = Random(options.seed, run).permutation(samples.rows());
  for (Index k = 0; k < options.clusters; ++k) {
    beginning.gaussians.gaussians.push_back({samples.row(rows[k]), overall.factor});
  }
  return beginning;
}

std::vector<Index> fitted_clusters(const Beginning& beginning, const Subset& data) {
  return likeliest(responsibilities_of(beginning.gaussians, data.samples, beginning.form.threads));
}

/// Of the rows that have a part, the share whose cluster is another.
double stray_share(const std::vector<Index>& clusters, const std::vector<Index>& parts) {
  double strays = 0;
  double count = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i] == kUnlabelled) continue;
    ++count;
    strays += clusters[i] != parts[i];
  }
  return strays / count;
}

/// The spread labels, if neighbours predict labels better than the Gaussians do, by a standard
/// error.
std::optional<SpreadLabels> labels_beyond(const Beginning& beginning, const Subset& data) {
  const GaussianMixtureOptions& form = beginning.form;
  Random random(form.seed);
  std::optional<SpreadLabels> spread = spread_labels(
      mean_frames(data.samples, form.frames), data.priors, form.clusters, random, form.threads);
  if (!spread) return std::nullopt;
  // McNemar's test: only the rows that one side gets right and the other wrong say anything.
  const std::vector<Index> fitted = fitted_clusters(beginning, data);
  double wins = 0;
  double losses = 0;
  for (Index i = 0; i < std::ssize(fitted); ++i) {
    if (spread->guesses[i] == kUnlabelled || spread->guesses[i] == fitted[i]) continue;
    wins += spread->guesses[i] == data.priors.label(i);
    losses += fitted[i] == data.priors.label(i);
  }
  if (wins - losses > std::sqrt(wins + losses)) return spread;
  return std::nullopt;
}

/// A Gaussian for each part.
Result<Beginning> graph_start(const Subset& data, GaussianMixtureOptions form,
                              std::vector<Index> parts) {
  Beginning beginning{.start = Start::graph, .form = form, .parts = std::move(parts)};
  form.iterations = 1;
  DIFFEO_ASSIGN(
      beginning.gaussians,
      refine_gaussian_mixture(data.samples, one_hot(beginning.parts, form.clusters), form));
  return beginning;
}

}  // namespace

Result<Beginning> choose_start(const Subset& data, const ClusterOptions& options, int run) {
  if (options.start == Start::random) return random_start(data, options, run);
  DIFFEO_ASSIGN(Beginning beginning, gaussian_start(data, options));
  if (options.start == Start::gaussian || options.clusters == 1) return beginning;
  const GaussianMixtureOptions& form = beginning.form;

  // Finding the nearest point of the graph for every other row takes longer than all else here.
  const auto partition = [&](bool assign_all) {
    return graph_partition(mean_frames(data.samples, form.frames),
                           {.clusters = options.clusters,
                            .seed = options.seed,
                            .threads = options.threads,
                            .assign_all = assign_all},
                           data.priors);
  };
  bool follows_graph = false;
  if (const Result<GraphPartition> graph = partition(false); graph && graph->gap >= kClearGap) {
    DIFFEO_ASSIGN(beginning.gaussians,
                  refine_gaussian_mixture(data.samples, one_hot(graph->clusters, form.clusters),
                                          form, data.priors));
    follows_graph =
        stray_share(fitted_clusters(beginning, data), graph->clusters) > kNegligibleShare;
  }
  if (!follows_graph) {
    if (const auto spread = labels_beyond(beginning, data))
      return graph_start(data, form, spread->clusters);
    if (options.start == Start::automatic) return beginning;
  }
  DIFFEO_ASSIGN(GraphPartition graph, partition(true));
  return graph_start(data, form, std::move(graph.clusters));
}

Gaussian repeated(const Gaussian& frame, Index frames) {
  if (frame.factor.cols() == 1) {
    return {frame.mean.replicate(frames, 1), frame.factor.replicate(frames, 1)};
  }
  const Index d = frame.mean.size();
  Gaussian all{frame.mean.replicate(frames, 1), Matrix<double>::Zero(d * frames, d * frames)};
  for (Index f = 0; f < frames; ++f) all.factor.block(f * d, f * d, d, d) = frame.factor;
  return all;
}

}  // namespace diffeo::flows
