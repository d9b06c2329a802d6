/// @file
/// Training a flow q from start to finish, by one of the two Kullback-Leibler divergences:
///
///     forward   E_p[log p - log q]     from samples of p
///     reverse   E_q[log q - log p]     from the function log p, known up to a constant
///
///     const Result<Fit> fitted = fit(samples);
///     const Result<Scores> scores = log_density(fitted->flow, fresh);
///
/// Training starts from a Gaussian, and is checked on held-out data as it goes. The flow that comes
/// back is the best one checked, also after an interrupt or a divergence.
#pragma once

#include "diffeo/core/progress.hpp"
#include "diffeo/flows/trainer.hpp"

namespace diffeo::flows {

/// Where a number is 0 or unset, one is chosen to suit the data.
struct FitOptions {
  Architecture architecture;
  Index sample_rows = 1;  ///< Each sample is an array with so many rows, such as a motion's frames.
  std::int64_t steps = 0;  ///< The most. The learning rate falls to 0 over them.
  Index batch = 0;
  double learning_rate = 0;
  std::optional<double> weight_decay;
  double validation = 0.1;  ///< The part of the samples held out. With 0, training data stand in.
  /// Stop after so many checks without a better flow, once the rate has fallen to a quarter or the
  /// flow clearly overfits.
  int patience = 12;
  Accuracy accuracy = TrainerOptions().accuracy;
  ode::Gradient ode_gradient = ode::Gradient::discrete;
  double lipschitz = TrainerOptions().lipschitz;
  std::uint64_t seed = 0;
  int threads = 0;
  ProgressCallback progress;
  ColumnOptions columns{};
  /// For each row, a number that it shares with those of its file, subject or trial; or none.
  /// Groups are held out whole.
  std::vector<Index> groups{};
};

Result<void> validate(const FitOptions& options);

enum class Stop { all_steps, no_improvement, cancelled, diverged };

/// The reason in words.
std::string_view describe(Stop stop);

/// A point of the learning curve. Losses are in nats per sample.
struct Check {
  std::int64_t step = 0;
  double training_loss = 0;  ///< The mean since the last check; NaN at step 0.
  double validation_loss = 0;
};

struct Fit {
  Flow<float> flow;
  Stop stop = Stop::all_steps;
  std::int64_t steps = 0;  ///< Taken.
  Check best;              ///< That of `flow`.
  std::vector<Check> history;
  std::vector<Index> constant_columns;
  std::vector<Index> outliers;    ///< Rows so far from all others that they were left out.
  Vector<double> rounding_steps;  ///< Of each column; 0 where it is too fine to matter.
  Index held_out_groups = 0;
};

/// By the forward divergence; the loss is the weighted mean of -log q. Each row is a sample, and
/// empty `weights` are all 1.
Result<Fit> fit(ConstMatrixRef<double> samples, const FitOptions& options = {},
                ConstVectorRef<double> weights = Vector<double>());

/// log p for each row, up to a constant.
using LogDensity = FunctionRef<Vector<double>(ConstMatrixRef<double> samples)>;

/// By the reverse divergence, which is the loss, less the logarithm of the constant. `start` should
/// roughly cover p. The gradient is E_q[(log q - log p - loss) grad log q], which needs no
/// derivative of p, and whose variance vanishes as q nears p (Richter et al., 2020).
Result<Fit> fit_to_density(LogDensity target, const Gaussian& start,
                           const FitOptions& options = {});

}  // namespace diffeo::flows
