#include "diffeo/flows/cluster/gaussian_mixture.hpp"

#include <cmath>
#include <map>
#include <set>

#include "cluster/gaussian_densities.hpp"
#include "cluster/k_means.hpp"
#include "diffeo/core/parallel.hpp"

namespace diffeo::flows {
namespace {

constexpr Index kRestartRows = 2048;
/// An emptied cluster keeps its Gaussian and this many samples' worth of weight.
constexpr double kLeastMass = 1e-9;
/// The M step passes over samples with less responsibility, which is most of them.
constexpr double kLeastShare = 1e-12;

Result<void> check_gaussian_problem(ConstMatrixRef<double> samples,
                                    const GaussianMixtureOptions& options, const Priors& priors) {
  if (options.clusters < 1 || options.clusters > std::min(kMaxClusters, samples.rows())) {
    return fail("clusters is ", options.clusters, "; it must be from 1 to ", kMaxClusters,
                ", and at most the ", samples.rows(), " samples");
  }
  if (options.frames < 1 || samples.cols() < 1 || samples.cols() % options.frames != 0) {
    return fail("frames is ", options.frames, "; it must divide the ", samples.cols(), " columns");
  }
  if (options.restarts < 1 || options.iterations < 1) {
    return fail("restarts and iterations are ", options.restarts, " and ", options.iterations,
                "; both must be at least 1");
  }
  DIFFEO_TRY(validate_samples(samples, samples.cols()));
  return validate(priors, samples.rows(), options.clusters);
}

/// The E step. It returns the mean log-likelihood.
double expect(const GaussianMixture& mixture, ConstMatrixRef<double> samples, const Priors& priors,
              int threads, Matrix<double>& responsibilities) {
  std::vector<GaussianView> views;
  for (const Gaussian& gaussian : mixture.gaussians) views.push_back(gaussian.view());
  responsibilities.resize(samples.rows(), std::ssize(views));
  gaussian_log_densities(views, samples, responsibilities, threads);
  return to_responsibilities(responsibilities, mixture.weights, priors).mean();
}

/// The M step for one cluster.
Result<Gaussian> maximize(ConstMatrixRef<double> frames, ConstVectorRef<double> responsibilities,
                          const Vector<double>& floor, const GaussianMixtureOptions& options) {
  const Index n = responsibilities.size();
  Vector<double> shares(n * options.frames);
  for (Index i = 0; i < n; ++i)
    shares[i] = responsibilities[i] < kLeastShare ? 0 : responsibilities[i];
  for (Index f = 1; f < options.frames; ++f) shares.segment(f * n, n) = shares.head(n);
  return fit_gaussian(frames, shares, floor, options.diagonal);
}

/// By how much a Gaussian's log-likelihood for the samples that it was fitted to exceeds that for
/// as many fresh ones: its parameters, times n / (n - d - 2) (Hurvich and Tsai, 1989).
double optimism(double samples, double d, bool diagonal) {
  const double parameters = diagonal ? 2 * d : d * (d + 3) / 2;
  return parameters * samples / std::max(samples - (diagonal ? 1 : d) - 2, 1.0);
}

/// Whether each cluster has labelled rows enough for a covariance.
bool labels_suffice(const Subset& data, const GaussianMixtureOptions& options) {
  const double needed = options.diagonal ? 10 : 2.0 * data.samples.cols() / options.frames + 10;
  const double fewest = one_hot(labels_of(data), options.clusters).colwise().sum().minCoeff();
  return fewest * options.frames >= needed;
}

/// The same for any numbering of the clusters.
std::vector<Index> renumbered(std::vector<Index> partition) {
  std::map<Index, Index> numbers;
  for (Index& cluster : partition)
    cluster = numbers.try_emplace(cluster, std::ssize(numbers)).first->second;
  return partition;
}

/// The different partitions that the restarts begin with.
std::vector<std::vector<Index>> first_partitions(const Subset& data,
                                                 const GaussianMixtureOptions& options) {
  if (labels_suffice(data, options)) return {labels_of(data)};
  const Matrix<double> means = mean_frames(data.samples, options.frames);
  const Subset scaled{standardized(means), data.priors};
  // Where the columns share their unit, as pixels do, the wide ones usually matter most.
  const Subset plain{means.rowwise() - means.colwise().mean(), data.priors};
  std::vector<std::vector<Index>> partitions(options.restarts);
  parallel_for(options.restarts, options.threads, [&](Index run, int) {
    Random random(options.seed, run + 1);
    partitions[run] =
        run % 4 == 3 ? random_partition(scaled, options.clusters, random)
                     : k_means_partition(run % 4 == 1 ? plain : scaled, options.clusters, random);
  });
  std::set<std::vector<Index>> seen;
  std::erase_if(partitions,
                [&](const auto& each) { return !seen.insert(renumbered(each)).second; });
  return partitions;
}

}  // namespace

bool is_better(const GaussianMixture& one, const GaussianMixture& other) {
  if (one.collapsed != other.collapsed) return other.collapsed;
  return one.fresh_log_likelihood > other.fresh_log_likelihood;
}

Result<GaussianMixture> refine_gaussian_mixture(ConstMatrixRef<double> samples,
                                                Matrix<double> responsibilities,
                                                const GaussianMixtureOptions& options,
                                                const Priors& priors) {
  DIFFEO_TRY(check_gaussian_problem(samples, options, priors));
  if (responsibilities.rows() != samples.rows() || responsibilities.cols() != options.clusters) {
    return fail("the responsibilities need a row for each sample, and a column for each cluster");
  }
  const Matrix<double> stacked =
      options.frames > 1 ? stacked_frames(samples, options.frames) : Matrix<double>();
  using Table = Eigen::Ref<const Matrix<double>>;
  const Table frames = options.frames > 1 ? Table(stacked) : Table(samples);
  const Vector<double> floor = noise_floor(frames);
  DIFFEO_ASSIGN(const Gaussian overall, fit_gaussian(frames, Vector<double>(), floor, true));

  GaussianMixture mixture{.gaussians = std::vector(options.clusters, overall),
                          .responsibilities = std::move(responsibilities)};
  // On a small table, an iteration takes less time than waking the threads.
  const int threads = samples.size() * options.clusters < 200'000 ? 1 : options.threads;
  std::vector<double>& history = mixture.history;
  for (int iteration = 0; iteration < options.iterations; ++iteration) {
    const Vector<double> masses = mixture.responsibilities.colwise().sum().cwiseMax(kLeastMass);
    mixture.weights = options.fixed_weights ? Vector<double>::Ones(options.clusters) : masses;
    mixture.weights /= mixture.weights.sum();
    parallel_for(options.clusters, threads, [&](Index k, int) {
      Result<Gaussian> fitted = maximize(frames, mixture.responsibilities.col(k), floor, options);
      if (fitted && masses[k] > kLeastMass) mixture.gaussians[k] = *std::move(fitted);
    });
    const double needed = options.diagonal ? 1.5 : frames.cols() + 0.5;
    mixture.collapsed = masses.minCoeff() * options.frames < needed;

    history.push_back(expect(mixture, samples, priors, threads, mixture.responsibilities));
    if (iteration > 0 && history[iteration] - history[iteration - 1] < options.tolerance) break;
  }
  mixture.fresh_log_likelihood = history.back();
  for (const double mass : mixture.responsibilities.colwise().sum().eval()) {
    mixture.fresh_log_likelihood -=
        optimism(mass * options.frames, frames.cols(), options.diagonal) / samples.rows();
  }
  return mixture;
}

Result<GaussianMixture> fit_gaussian_mixture(ConstMatrixRef<double> samples,
                                             const GaussianMixtureOptions& options,
                                             const Priors& priors) {
  DIFFEO_TRY(check_gaussian_problem(samples, options, priors));
  Random random(options.seed);
  const Index needed = options.diagonal ? 0 : 3 * samples.cols() / options.frames;
  const Index limit = std::max(kRestartRows, (20 + needed) * options.clusters);
  const Subset some =
      subset(samples, priors, some_of(indices(samples.rows()), limit, priors, random));
  const std::vector<std::vector<Index>> partitions = first_partitions(some, options);

  // Ten times the tolerance is enough to tell the optima apart.
  GaussianMixtureOptions rough = options;
  rough.tolerance *= 10;
  std::vector<Result<GaussianMixture>> runs(partitions.size(), Error{});
  parallel_for(std::ssize(runs), options.threads, [&](Index run, int) {
    runs[run] = refine_gaussian_mixture(some.samples, one_hot(partitions[run], options.clusters),
                                        rough, some.priors);
  });
  const GaussianMixture* best = nullptr;
  for (const Result<GaussianMixture>& run : runs) {
    DIFFEO_TRY(run);
    if (best == nullptr || is_better(*run, *best)) best = &*run;
  }
  return refine_gaussian_mixture(samples, responsibilities_of(*best, samples, options.threads),
                                 options, priors);
}

Matrix<double> responsibilities_of(const GaussianMixture& mixture, ConstMatrixRef<double> samples,
                                   int threads) {
  Matrix<double> responsibilities;
  expect(mixture, samples, {}, threads, responsibilities);
  return responsibilities;
}

}  // namespace diffeo::flows
