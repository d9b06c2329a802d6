#include "diffeo/flows/cluster/cluster.hpp"

#include <algorithm>
#include <set>

#include "cluster/em_loop.hpp"
#include "cluster/noise.hpp"
#include "diffeo/core/range.hpp"

namespace diffeo::flows {
namespace {

/// The most rows that a start is chosen on.
constexpr Index kStartRows = 32768;
/// The most that the steps of the variables are read from.
constexpr Index kColumnRows = 2048;
constexpr Index kLeastHeldOutGroups = 3;
/// Of each flow; see mixture.hpp.
constexpr double kTailWeight = 0.01;

/// Checks the input, and sorts its rows into those that train, check and have no say.
Result<ClusterProblem> pose_problem(ConstMatrixRef<double> samples, const ClusterOptions& options,
                                    const Priors& priors, Random& random) {
  const bool counts = options.clusters == kAutomaticClusters;
  if (counts && !priors.entries.empty())
    return fail_field("clusters", " must be a number if there are labels");
  if (samples.size() == 0) return fail("there are no samples");
  const Shape shape{options.sample_rows, samples.cols() / options.sample_rows};
  const Index most = counts ? kMaxCountedClusters : options.clusters;
  DIFFEO_TRY(validate(layers_of(options.architecture, shape), shape));
  DIFFEO_TRY(validate_samples(samples, shape.size()));
  DIFFEO_TRY(validate(priors, samples.rows(), most));
  if (samples.rows() > kMaxSampled / most) {
    return fail(samples.rows(), " samples in ", most, " clusters have more than ", kMaxSampled,
                " probabilities");
  }

  const Vector<double> weights = priors.weighted(Vector<double>::Ones(samples.rows()));
  DIFFEO_ASSIGN(Split split,
                split_rows(samples, weights, options.validation, random, options.groups));
  if (split.groups > 0 && split.groups < kLeastHeldOutGroups) {
    DIFFEO_ASSIGN(split, split_rows(samples, weights, options.validation, random));
  }
  ClusterProblem problem{samples,
                         priors,
                         indices(samples.cols()),
                         shape,
                         std::move(split),
                         rounding_steps(samples),
                         indices(samples.rows())};
  std::erase_if(problem.kept, [&](Index row) {
    return weights[row] == 0 || std::ranges::binary_search(problem.split.outliers, row);
  });
  problem.start_rows = some_of(problem.kept, kStartRows, priors, random);
  std::ranges::sort(problem.start_rows);
  return problem;
}

/// Narrows the problem to the selected variables or else to all that vary. A constant one would add
/// nothing but the chance that its rounding errors decide.
Result<void> choose_variables(ClusterProblem& problem, const ClusterOptions& options,
                              Random& random, Clustering& result) {
  const Subset data = problem.take(problem.start_rows, random);
  std::vector<Index>& variables = result.mixture.variables = indices(problem.shape.cols);
  for (const Index constant : constant_columns(stacked_frames(data.samples, options.sample_rows))) {
    std::erase(variables, constant);
  }
  if (variables.empty()) return fail("all the samples are equal, so there is nothing to cluster");
  if (options.select > std::ssize(variables)) {
    return fail("select is ", options.select, ", but only ", variables.size(), " variables vary");
  }
  if (options.select > 0) {
    const Index clusters = options.clusters == kAutomaticClusters ? 2 : options.clusters;
    DIFFEO_ASSIGN(
        result.ranking,
        rank_variables(data.samples, {clusters, options.sample_rows, options.seed, options.threads},
                       data.priors));
    variables.resize(options.select);
    for (Index i = 0; i < options.select; ++i) variables[i] = result.ranking[i].variable;
  }
  problem.columns = columns_of(problem.shape, variables);
  problem.shape.cols = std::ssize(variables);
  return {};
}

/// Takes the noise out of every list of rows, so that it shapes no cluster. Returns log u.
Result<double> leave_out_noise(ClusterProblem& problem, const ClusterOptions& options,
                               Random& random) {
  std::vector<Index>& kept = problem.kept;
  const Subset all = problem.take(kept, random);
  DIFFEO_ASSIGN(
      const std::vector<bool> noise,
      find_noise(all, std::min(options.clusters, std::ssize(kept)), options.seed, options.threads));
  std::vector<bool> left_out(problem.samples.rows());
  for (std::size_t i = 0; i < kept.size(); ++i) left_out[kept[i]] = noise[i];
  const auto is_noise = [&](Index row) { return left_out[row]; };
  Split& split = problem.split;
  for (auto* rows : {&kept, &problem.start_rows, &split.training, &split.validation}) {
    if (!std::ranges::all_of(*rows, is_noise)) std::erase_if(*rows, is_noise);
  }
  return log_uniform_density(all.samples);
}

/// Whether at least `count` of the start's rows differ. It stops as soon as that is known.
bool has_distinct_rows(const ClusterProblem& problem, Index count) {
  std::set<std::vector<double>> seen;
  for (Index i = 0; i < std::ssize(problem.start_rows) && std::ssize(seen) < count; ++i) {
    const RowVector<double> row = problem.samples(problem.start_rows[i], problem.columns);
    seen.emplace(row.begin(), row.end());
  }
  return std::ssize(seen) >= count;
}

/// A run that diverges is repeated with smaller steps.
Result<EmRun> run_em_with_care(const ClusterProblem& problem, const Beginning& beginning,
                               const Subset& start_data, ClusterOptions options, Random& random) {
  for (int attempt = 0; attempt < 3; ++attempt, options.learning_rate /= 5) {
    DIFFEO_ASSIGN(EmRun run, run_em(problem, beginning, start_data, options, random));
    if (run.stop != Stop::diverged) return run;
  }
  return fail("the flows diverge even with small steps; try another model");
}

/// From one start to a mixture: of flows if they beat its Gaussians, and else of those.
Result<EmRun> run_from(Beginning beginning, const ClusterProblem& problem, const Subset& start_data,
                       const ClusterOptions& options, Random& random) {
  const bool with_flows = options.architecture.kind != Kind::affine;
  GaussianMixture& gaussians = beginning.gaussians;
  // Exact EM makes them the best Gaussians. It would undo any other start that flows are to learn.
  if (!with_flows || beginning.start == Start::gaussian) {
    const Subset all = problem.take(problem.kept, random);
    DIFFEO_ASSIGN(gaussians,
                  refine_gaussian_mixture(
                      all.samples, responsibilities_of(gaussians, all.samples, options.threads),
                      beginning.form, all.priors));
  }
  EmRun run;
  if (with_flows) {
    DIFFEO_ASSIGN(run, run_em_with_care(problem, beginning, start_data, options, random));
  } else {
    run = {.score = gaussians.history.back(), .history = gaussians.history};
  }
  if (!run.flows.empty()) return run;
  run.weights = gaussians.weights;
  for (const Gaussian& gaussian : gaussians.gaussians) {
    run.flows.push_back({problem.shape, repeated(gaussian, beginning.form.frames)});
  }
  return run;
}

/// Puts the clusters that no prior tells apart in the order of their weights, so that their numbers
/// do not depend on the seed.
void sort_clusters(EmRun& run, const Priors& priors) {
  std::vector<bool> named(run.flows.size());
  for (Index i = 0; i < std::ssize(priors.entries); ++i) {
    for (std::size_t k = 0; k < named.size() && priors.has(i); ++k) {
      named[k] = named[k] || priors.probabilities(priors.entries[i], k) > 0;
    }
  }
  for (Index a = 0; a < run.weights.size(); ++a) {
    for (Index b = a + 1; b < run.weights.size(); ++b) {
      if (named[a] || named[b] || run.weights[a] >= run.weights[b]) continue;
      std::swap(run.weights[a], run.weights[b]);
      std::swap(run.flows[a], run.flows[b]);
    }
  }
}

/// The likeliest run, of which only the random start has more than one.
Result<void> fit_mixture(const ClusterProblem& problem, const ClusterOptions& options,
                         Random& random, Clustering& result) {
  if (!has_distinct_rows(problem, options.clusters)) {
    return fail_field("clusters", " is ", options.clusters, ", but fewer samples than that differ");
  }
  const Subset start_data = problem.take(problem.start_rows, random);
  EmRun best;
  const int runs = options.start == Start::random ? std::max(options.restarts, 1) : 1;
  for (int attempt = 0; attempt < runs && result.stop != Stop::cancelled; ++attempt) {
    DIFFEO_ASSIGN(Beginning beginning, choose_start(start_data, options, attempt));
    result.start = beginning.start;
    DIFFEO_ASSIGN(EmRun run, run_from(std::move(beginning), problem, start_data, options, random));
    result.stop = run.stop;
    if (attempt == 0 || run.score > best.score) best = std::move(run);
  }
  sort_clusters(best, problem.priors);
  result.mixture.weights = std::move(best.weights);
  result.mixture.flows = std::move(best.flows);
  if (!result.mixture.flows[0].layers.empty()) result.mixture.tail_weight = kTailWeight;
  result.history = std::move(best.history);
  return {};
}

/// The steps and ranges of the variables, from some rows and from each one's least and greatest
/// value.
Result<Columns> columns_for(const ClusterProblem& problem, Random& random) {
  const std::vector<Index> rows = some_of(problem.start_rows, kColumnRows, {}, random);
  Matrix<double> some = subset(problem.samples, {}, rows, problem.columns).samples;
  for (Index j = 0; j < some.cols(); ++j) {
    const auto all = problem.samples.col(problem.columns[j])(problem.kept);
    auto column = some.col(j);
    const auto [least, greatest] = std::minmax_element(column.begin(), column.end());
    *least = all.minCoeff();
    *greatest = all.maxCoeff();
  }
  return fit_columns(some, {.marginals = Marginals::linear});
}

}  // namespace

Result<void> validate(const ClusterOptions& options) {
  const auto from = [](Index low, Index high) {
    return Range{.at_least = static_cast<double>(low), .at_most = static_cast<double>(high)};
  };
  if (options.clusters != kAutomaticClusters) {
    DIFFEO_TRY(check_range("clusters", options.clusters, from(1, kMaxClusters)));
  }
  DIFFEO_TRY(check_range("select", options.select, from(0, kMaxDimension)));
  DIFFEO_TRY(check_range("sample_rows", options.sample_rows, from(1, kMaxDimension)));
  DIFFEO_TRY(check_range("restarts", options.restarts, from(0, 10'000)));
  DIFFEO_TRY(check_range("iterations", options.iterations, from(1, 10'000'000)));
  DIFFEO_TRY(check_range("steps", options.steps, from(1, 10'000'000)));
  DIFFEO_TRY(check_range("e_step_rows", options.e_step_rows, from(1, kMaxSampled)));
  DIFFEO_TRY(check_range("batch", options.batch, from(1, 1 << 20)));
  DIFFEO_TRY(check_range("learning_rate", options.learning_rate, {.above = 0, .at_most = 1}));
  DIFFEO_TRY(check_range("label_emphasis", options.label_emphasis, from(0, 1'000'000)));
  DIFFEO_TRY(check_range("validation", options.validation, {.at_least = 0, .at_most = 0.5}));
  return validate(options.architecture);
}

Result<Clustering> cluster(ConstMatrixRef<double> samples, const ClusterOptions& options,
                           const Priors& priors) {
  DIFFEO_TRY(validate(options));
  Random random(options.seed);
  DIFFEO_ASSIGN(ClusterProblem problem, pose_problem(samples, options, priors, random));
  Clustering result{.mixture = {problem.shape},
                    .outliers = problem.split.outliers,
                    .rounding_steps = problem.rounding_steps};
  DIFFEO_TRY(choose_variables(problem, options, random, result));

  ClusterOptions counted = options;
  if (options.clusters == kAutomaticClusters) {
    DIFFEO_ASSIGN(result.count, count_clusters(problem.take(problem.start_rows, random).samples,
                                               options.seed, options.threads));
    counted.clusters = result.count.clusters;
  }
  double log_uniform = 0;
  if (options.noise) {
    DIFFEO_ASSIGN(log_uniform, leave_out_noise(problem, counted, random));
  }
  DIFFEO_TRY(fit_mixture(problem, counted, random, result));
  DIFFEO_ASSIGN(result.mixture.columns, columns_for(problem, random));

  // After a stop, the best mixture so far must still assign the samples.
  const ProgressCallback progress = [&](const Progress& now) {
    if (!keep_going(options.progress, now)) result.stop = Stop::cancelled;
    return true;
  };
  DIFFEO_ASSIGN(result.assignment,
                classify(result.mixture, samples, priors,
                         {.seed = options.seed, .threads = options.threads, .progress = progress}));
  if (options.noise) {
    result.mixture.noise_level = noise_level(result.assignment.log_density, log_uniform);
    mark_noise(result.assignment, result.mixture.noise_level, priors);
  }
  return result;
}

}  // namespace diffeo::flows
