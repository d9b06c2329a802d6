#include "training/loop.hpp"

#include <cmath>

#include "diffeo/core/range.hpp"

namespace diffeo::flows {
namespace {

constexpr std::int64_t kChecks = 50;
constexpr std::int64_t kMaxSteps = 1'000'000'000;
constexpr Index kMaxBatch = 1 << 20;
// A step can fail on an unlucky batch. So many in a row mean that training has diverged.
constexpr int kMaxFailures = 10;

TrainerOptions trainer_options(const FitOptions& options) {
  TrainerOptions trainer{.accuracy = options.accuracy,
                         .ode_gradient = options.ode_gradient,
                         .lipschitz = options.lipschitz,
                         .averaged_steps = 1 + static_cast<double>(options.steps) / 30,
                         .seed = options.seed,
                         .threads = options.threads};
  trainer.adam.learning_rate = options.learning_rate;
  trainer.adam.weight_decay = *options.weight_decay;
  // Adam's first steps are as long as they can be, however small the gradient.
  const std::int64_t warmup = std::min<std::int64_t>(options.steps / 4, 40);
  trainer.adam.schedule = {
      .decay = optim::Decay::cosine, .steps = options.steps, .warmup_steps = warmup};
  return trainer;
}

/// While the rate is high, noise hides the gains that its fall will bring. But a flow that has
/// learnt its training rows by heart only gets worse.
bool has_no_hope(const Fit& fit, std::int64_t steps) {
  constexpr double kLearntByHeart = 5;  // In nats.
  const Check& last = fit.history.back();
  return 3 * fit.steps >= 2 * steps ||
         last.training_loss + kLearntByHeart < fit.best.validation_loss;
}

}  // namespace

Result<void> validate(const FitOptions& options) {
  // 0 leaves the choice to us.
  if (options.steps != 0)
    DIFFEO_TRY(check_range("steps", options.steps, {.at_least = 1, .at_most = kMaxSteps}));
  if (options.batch != 0)
    DIFFEO_TRY(check_range("batch", options.batch, {.at_least = 1, .at_most = kMaxBatch}));
  DIFFEO_TRY(check_range("validation", options.validation, {.at_least = 0, .at_most = 0.5}));
  DIFFEO_TRY(check_range("patience", options.patience, {.at_least = 1}));
  DIFFEO_TRY(validate(options.architecture));
  return validate(trainer_options(with_defaults(options, {1, 1}, 1)));
}

std::string_view describe(Stop stop) {
  constexpr std::array reasons = {"all steps were taken", "the held-out loss stopped falling",
                                  "interrupted", "training diverged"};
  return reasons[static_cast<int>(stop)];
}

Result<Shape> shape_of(Index columns, const FitOptions& options) {
  if (options.sample_rows < 1 || columns % options.sample_rows != 0) {
    return fail_field("sample_rows", " is ", options.sample_rows, "; it must divide the ", columns,
                      " columns");
  }
  const Shape shape{options.sample_rows, columns / options.sample_rows};
  DIFFEO_TRY(validate(layers_of(options.architecture, shape), shape));
  return shape;
}

FitOptions with_defaults(FitOptions options, Shape shape, Index rows) {
  const Index d = shape.size();
  if (options.steps == 0)
    options.steps = shape.rows > 1 ? 1000 : std::clamp<Index>(rows / 25, 2000, 8000);
  if (options.batch == 0) options.batch = d <= 8 ? 256 : std::clamp<Index>(32768 / d, 8, 128);
  if (options.learning_rate == 0) options.learning_rate = shape.rows > 1 ? 3e-3 : 1e-2;
  // The fewer rows there are for each pair of columns, the more readily a flow overfits.
  const auto columns = static_cast<double>(d + std::ssize(options.columns.given));
  const double pairs = columns * columns;
  if (!options.weight_decay)
    options.weight_decay = std::min(1.0, 10 * pairs / static_cast<double>(rows));
  return options;
}

DensityOptions check_options(const FitOptions& options) {
  DensityOptions density{.repeats = 1, .seed = options.seed, .threads = options.threads};
  density.accuracy.exact_dimensions = options.accuracy.exact_dimensions;
  // Tighter than in training, so that a flow cannot win by exploiting the solver's errors.
  density.accuracy.tolerance = std::max(options.accuracy.tolerance / 10, 1e-7);
  return density;
}

Result<Fit> train(Shape shape, const Gaussian& start, const FitOptions& options,
                  FunctionRef<Result<double>(Trainer<float>&)> step,
                  FunctionRef<Result<double>(const Flow<float>&)> check) {
  Fit fit;
  DIFFEO_ASSIGN(fit.flow, make_flow<float>(shape, start, options.architecture, options.seed));
  // Its layers are still the identity, so the Gaussian alone has the same loss.
  DIFFEO_ASSIGN(const double first_loss, check({shape, start}));
  fit.best = {0, std::numeric_limits<double>::quiet_NaN(), first_loss};
  fit.history.push_back(fit.best);
  if (fit.flow.layers.empty()) return fit;

  Trainer<float> trainer(fit.flow, trainer_options(options));
  const std::int64_t interval = std::max<std::int64_t>(options.steps / kChecks, 5);
  double loss_sum = 0;
  int failures = 0;
  int checks_since_best = 0;
  const auto check_now = [&] {
    const auto steps = static_cast<double>(fit.steps - fit.history.back().step);
    Flow<float> candidate = trainer.finished();
    const Result<double> loss = check(candidate);
    fit.history.push_back({fit.steps, std::exchange(loss_sum, 0) / steps,
                           loss ? *loss : std::numeric_limits<double>::infinity()});
    ++checks_since_best;
    if (fit.history.back().validation_loss < fit.best.validation_loss) {
      fit.flow = std::move(candidate);
      fit.best = fit.history.back();
      checks_since_best = 0;
    }
  };

  while (fit.steps < options.steps && fit.stop == Stop::all_steps) {
    if (!keep_going(options.progress, {"training", fit.steps, options.steps})) {
      fit.stop = Stop::cancelled;
    } else if (const Result<double> loss = step(trainer); loss) {
      loss_sum += *loss;
      failures = 0;
      if (++fit.steps % interval == 0) check_now();
      if (checks_since_best >= options.patience && has_no_hope(fit, options.steps))
        fit.stop = Stop::no_improvement;
    } else if (++failures == kMaxFailures) {
      if (fit.best.step == 0) {
        return fail(ErrorCode::computation, "training diverged at step ", fit.steps + 1, " (",
                    loss.error().message, "); try a lower learning rate");
      }
      fit.stop = Stop::diverged;
    }
  }
  if (fit.steps > fit.history.back().step) check_now();
  return fit;
}

}  // namespace diffeo::flows
