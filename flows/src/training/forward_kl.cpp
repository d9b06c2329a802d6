#include <cmath>

#include "diffeo/nn/minibatches.hpp"
#include "moments.hpp"
#include "training/loop.hpp"
#include "training/split.hpp"

namespace diffeo::flows {
namespace {

using HeldOutLoss = FunctionRef<Result<double>(const Flow<float>&)>;

// Larger arrays start from independent columns, which keeps neighbours apart for convolutions.
constexpr Index kMaxWhitenedArray = 512;

Result<void> validate_weights(ConstVectorRef<double> weights, Index rows) {
  if (weights.size() != rows)
    return fail("there are ", weights.size(), " weights for ", rows, " rows");
  for (Index i = 0; i < rows; ++i) {
    if (!(weights[i] >= 0 && std::isfinite(weights[i]))) {
      return fail("the weight of row ", i + 1, " is ", weights[i],
                  "; it must be finite and at least 0");
    }
  }
  return {};
}

// The least deviation of each column in the starting Gaussian. A column whose rare other values
// were all held out must not pass for constant.
Result<Vector<double>> least_deviations(ConstMatrixRef<double> training,
                                        ConstMatrixRef<double> validation,
                                        const Vector<double>& floor) {
  DIFFEO_ASSIGN(const Gaussian seen, fit_gaussian(training, Vector<double>(), floor, true));
  const auto count = static_cast<double>(training.rows() + validation.rows());
  const Eigen::ArrayXd unseen =
      (validation.rowwise() - seen.mean.transpose()).colwise().norm().transpose() /
      std::sqrt(count);
  return Vector<double>((unseen > 3 * seen.factor.array()).select(unseen, floor.array()));
}

// With few rows, the sample covariance is too thin in some directions. This adds to it whichever
// multiple of the columns' variances does best on the held-out rows.
Result<Gaussian> starting_gaussian(ConstMatrixRef<double> samples, ConstVectorRef<double> weights,
                                   const Vector<double>& floor, Shape shape, HeldOutLoss loss_of) {
  DIFFEO_ASSIGN(Gaussian best, fit_gaussian(samples, weights, floor, true));
  if (shape.size() > (shape.rows > 1 ? kMaxWhitenedArray : kMaxFullCovariance)) return best;
  DIFFEO_ASSIGN(const Moments moments, moments_of(samples, weights, false));
  const Vector<double> deviations = best.factor;
  DIFFEO_ASSIGN(double best_loss, loss_of({shape, best}));
  for (const double ridge : {0.0, 0.01, 0.1, 0.3, 0.6}) {
    DIFFEO_ASSIGN(const Gaussian gaussian,
                  gaussian_of(moments, floor.cwiseMax(ridge * deviations)));
    DIFFEO_ASSIGN(const double loss, loss_of({shape, gaussian}));
    if (loss < best_loss) std::tie(best, best_loss) = std::pair(gaussian, loss);
  }
  return best;
}

}  // namespace

Result<Fit> fit(ConstMatrixRef<double> samples, const FitOptions& options,
                ConstVectorRef<double> weights) {
  DIFFEO_TRY(validate(options));
  DIFFEO_ASSIGN(const Shape shape, shape_of(samples.cols(), options));
  DIFFEO_TRY(validate_samples(samples, shape.size()));
  Vector<double> row_weights = Vector<double>::Ones(samples.rows());
  if (weights.size() > 0) row_weights = weights;
  DIFFEO_TRY(validate_weights(row_weights, samples.rows()));
  const FitOptions chosen = with_defaults(options, shape, std::max<Index>(samples.rows(), 1));

  Random random(chosen.seed, 1);
  const Split split = split_rows(samples, row_weights, chosen.validation, random);
  if (split.training.size() < 2) {
    return fail("a density needs at least 2 samples, and there are ", split.training.size());
  }
  const auto columns = Eigen::seqN(0, shape.size());
  std::vector<Index> kept_rows = split.training;
  kept_rows.insert(kept_rows.end(), split.validation.begin(), split.validation.end());
  const Matrix<double> kept = samples(kept_rows, columns);
  const auto training = kept.topRows(std::ssize(split.training));
  const Vector<double> training_weights = row_weights(split.training);
  const std::vector<Index> constant = constant_columns(kept);
  if (std::ssize(constant) == shape.size()) {
    return fail("every column is constant, so there is no density to fit");
  }

  const Vector<double> floor = noise_floor(kept);
  const Vector<double> steps = rounding_steps(samples);
  Matrix<double> validation = kept.bottomRows(std::ssize(split.validation));
  const Vector<double> validation_weights = row_weights(split.validation);
  add_rounding_noise(validation, steps, random);

  const auto held_out_loss = [&](const Flow<float>& flow) -> Result<double> {
    DIFFEO_ASSIGN(const Scores scores, log_density(flow, validation, check_options(chosen)));
    return -validation_weights.dot(scores.log_density) / validation_weights.sum();
  };
  DIFFEO_ASSIGN(const Vector<double> least,
                least_deviations(training, validation, floor.cwiseMax(steps / std::sqrt(12))));
  DIFFEO_ASSIGN(const Gaussian start,
                starting_gaussian(training, training_weights, least, shape, held_out_loss));

  nn::Minibatches batches(training.rows(), chosen.batch, random.bits());
  Matrix<double> batch;
  const auto step = [&](Trainer<float>& trainer) {
    const std::span<const Index> rows = batches.next();
    batch = training(rows, columns);
    add_rounding_noise(batch, steps, random);
    // Without noise, the likelihood of a constant column would grow without bound.
    for (Index j = 0; j < batch.cols(); ++j) {
      for (double& entry : batch.col(j)) entry += floor[j] * random.normal();
    }
    return trainer.step(batch, training_weights(rows));
  };
  DIFFEO_ASSIGN(Fit fitted, train(shape, start, chosen, step, held_out_loss));
  fitted.constant_columns = constant;
  fitted.rounding_steps = steps;
  fitted.outliers = split.outliers;
  return fitted;
}

}  // namespace diffeo::flows
