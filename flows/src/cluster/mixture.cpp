#include "diffeo/flows/cluster/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cluster/gaussian_densities.hpp"
#include "cluster/noise.hpp"
#include "cluster/rows.hpp"
#include "diffeo/core/range.hpp"
#include "kernels/mixture_loops.hpp"
#include "tail.hpp"

namespace diffeo::flows {
namespace {

/// log p_k(x), with a row for each sample and a column for each cluster.
Result<void> find_log_densities(const Mixture& mixture, const Matrix<double>& samples,
                                const DensityOptions& options, MatrixRef<double> terms) {
  std::vector<GaussianView> gaussians;
  for (const Flow<float>& flow : mixture.flows) gaussians.push_back(flow.gaussian.view());
  gaussian_log_densities(gaussians, samples, terms, options.threads);
  for (Index k = 0; k < mixture.size(); ++k) {
    // A Gaussian is done, unless it has a tail to add or a row to name in an error.
    const Flow<float>& flow = mixture.flows[k];
    if (flow.layers.empty() && mixture.tail_weight == 0 && terms.col(k).allFinite()) continue;
    DIFFEO_ASSIGN(const Scores scores, log_density(flow, samples, options));
    const Tail tail(gaussians[k], mixture.tail_weight);
    const double peak = gaussians[k].log_peak();
    for (Index i = 0; i < samples.rows(); ++i) {
      terms(i, k) = tail.added_to(scores.log_density[i], 2 * (peak - terms(i, k)));
    }
  }
  return {};
}

}  // namespace

Index Priors::label(Index row) const {
  if (!has(row)) return kUnlabelled;
  const auto prior = probabilities.row(entries[row]);
  Index cluster = 0;
  return prior.maxCoeff(&cluster) >= 0.9 * prior.sum() ? cluster : kUnlabelled;
}

Matrix<double> Priors::weighted(Matrix<double> values) const {
  if (weights.size() > 0) values.array().colwise() *= weights.array() / weights.mean();
  return values;
}

Priors Priors::of_rows(std::span<const Index> rows) const {
  const Index count = std::count_if(rows.begin(), rows.end(), [&](Index row) { return has(row); });
  Priors some{std::vector<Index>(count > 0 ? rows.size() : 0, kUnlabelled),
              {count, probabilities.cols()}};
  if (weights.size() > 0) some.weights = weights(rows);
  for (Index i = 0, entry = 0; i < std::ssize(rows); ++i) {
    if (!has(rows[i])) continue;
    some.probabilities.row(entry) = probabilities.row(entries[rows[i]]);
    some.entries[i] = entry++;
  }
  return some;
}

Result<void> validate(const Mixture& mixture) {
  if (mixture.size() < 1 || mixture.size() != std::ssize(mixture.flows)) {
    return fail("the mixture has ", mixture.size(), " weights and ", mixture.flows.size(),
                " flows");
  }
  if (!(mixture.weights.array() > 0).all() || !(std::abs(mixture.weights.sum() - 1) < 1e-6)) {
    return fail("the mixture's weights must be positive, and sum to 1");
  }
  DIFFEO_TRY(check_range("tail_weight", mixture.tail_weight, {.at_least = 0, .below = 1}));
  DIFFEO_TRY(validate(std::span<const Layer>(), mixture.shape));
  for (const Index variable : mixture.variables) {
    if (variable < 0 || variable >= mixture.shape.cols) {
      return fail("the mixture uses variable ", variable, " of ", mixture.shape.cols);
    }
  }
  for (const Flow<float>& flow : mixture.flows) {
    DIFFEO_TRY(validate(flow.view()));
    if (flow.shape != Shape{mixture.shape.rows, std::ssize(mixture.variables)}) {
      return fail("a flow does not fit the mixture's ", mixture.variables.size(), " variables");
    }
  }
  const Index d = mixture.flows[0].dimension();
  if (const Index count = mixture.columns.view().size(); count != 0 && count != d)
    return fail("the mixture describes ", count, " of ", d, " columns");
  return validate(mixture.columns.view(), 0,
                  d - std::ranges::count(mixture.columns.columns, Role::constant, &Column::role));
}

Result<void> validate(const Priors& priors, Index samples, Index clusters) {
  if (priors.weights.size() > 0) {
    if (priors.weights.size() != samples) {
      return fail("there are ", priors.weights.size(), " weights for ", samples, " samples");
    }
    if (!priors.weights.allFinite() || priors.weights.minCoeff() < 0 || priors.weights.isZero(0)) {
      return fail("the samples' weights must be finite, not negative, and not all 0");
    }
  }
  if (priors.entries.empty()) return {};
  const Matrix<double>& table = priors.probabilities;
  if (std::ssize(priors.entries) != samples || table.cols() != clusters) {
    return fail("the priors are for ", priors.entries.size(), " samples and ", table.cols(),
                " clusters, but there are ", samples, " and ", clusters);
  }
  for (Index i = 0; i < samples; ++i) {
    if (!priors.has(i)) continue;
    const Index entry = priors.entries[i];
    if (entry < 0 || entry >= table.rows()) {
      return fail("sample ", i, " has the label ", entry, "; it must be below ", table.rows());
    }
    const auto prior = table.row(entry);
    if (!prior.allFinite() || prior.minCoeff() < 0 || prior.sum() == 0) {
      return fail("the prior of sample ", i, " must be finite, not negative, and not all 0");
    }
  }
  return {};
}

Vector<double> to_responsibilities(MatrixRef<double> log_densities, ConstVectorRef<double> weights,
                                   const Priors& priors) {
  // So few rows at a time that they stay in the cache through all the passes.
  constexpr Index kRows = 256;
  const Eigen::ArrayXd log_weights = weights.array().log();
  Vector<double> log_likelihoods(log_densities.rows());
  for (Index first = 0; first < log_densities.rows(); first += kRows) {
    const Index count = std::min(kRows, log_densities.rows() - first);
    auto terms = log_densities.middleRows(first, count);
    // A density too small to hold must still leave the other clusters a share that is a number.
    constexpr double kLowest = std::numeric_limits<double>::lowest() / 2;
    for (Index k = 0; k < terms.cols(); ++k) {
      terms.col(k) = (terms.col(k).array() + log_weights[k]).max(kLowest);
    }
    for (Index i = 0; i < count; ++i) {
      for (Index k = 0; k < terms.cols() && priors.has(first + i); ++k) {
        terms(i, k) += std::log(priors.probabilities(priors.entries[first + i], k));
      }
    }
    dispatch([&](auto set) {
      MixtureLoops<set>::normalize(count, terms.cols(), terms.data(), terms.outerStride(),
                                   &log_likelihoods[first]);
    });
  }
  return log_likelihoods;
}

std::vector<Index> columns_of(Shape shape, std::span<const Index> variables) {
  std::vector<Index> columns;
  for (Index row = 0; row < shape.rows; ++row) {
    for (const Index variable : variables) columns.push_back(row * shape.cols + variable);
  }
  return columns;
}

Result<Assignment> classify(const Mixture& mixture, ConstMatrixRef<double> samples,
                            const Priors& priors, const DensityOptions& options) {
  DIFFEO_TRY(validate(mixture));
  DIFFEO_TRY(validate_samples(samples, mixture.shape.size()));
  DIFFEO_TRY(validate(priors, samples.rows(), mixture.size()));
  const Index n = samples.rows();
  const std::vector<Index> columns = columns_of(mixture.shape, mixture.variables);
  DIFFEO_TRY(validate(options));
  DensityOptions quiet = options;
  quiet.progress = {};

  constexpr Index kBlock = 16384;
  Assignment result{.probabilities = {n, mixture.size()}, .log_density = Vector<double>(n)};
  for (Index first = 0; first < n; first += kBlock) {
    if (!keep_going(options.progress, {"samples", first, n}))
      return fail(ErrorCode::cancelled, "interrupted");
    const Index count = std::min(kBlock, n - first);
    const Subset block = subset(samples, priors, indices(count, first), columns);
    auto terms = result.probabilities.middleRows(first, count);
    if (const Result<void> found = find_log_densities(mixture, block.samples, quiet, terms);
        !found) {
      return first == 0 ? found.error() : fail("after row ", first, ", ", found.error().message);
    }
    Matrix<double> with_priors;
    if (!block.priors.entries.empty()) with_priors = terms;
    result.log_density.segment(first, count) = to_responsibilities(terms, mixture.weights);
    if (with_priors.size() == 0) continue;
    to_responsibilities(with_priors, mixture.weights, block.priors);
    terms = with_priors;
  }
  result.clusters = likeliest(result.probabilities);
  mark_noise(result, mixture.noise_level, priors);
  return result;
}

}  // namespace diffeo::flows
