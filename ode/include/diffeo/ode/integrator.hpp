/// @file
/// Solving y' = f(t, y, theta) as an operation on a tape, so that a loss on y(t1) has gradients
/// with respect to y(t0), theta, t0 and t1.
///
///     const auto decay = [](Var<double>, Var<double> y, Var<double> rate) { return -rate * y; };
///     Integrator<double> integrator;
///     const Result<Var<double>> end = integrator.solve(decay, y0, rate, 0.0, 1.0);
///     tape.backward(sum(*end));
///
/// Gradient::discrete differentiates the steps that were taken, holding their relative lengths
/// fixed. With K_i and Y_i the adjoints of the slopes and points of a step (tableau.hpp),
///
///     K_i = h sum_{j > i} a_ji Y_j,      Y_i = (df/dy)^T K_i,      from the last stage down.
///
/// That needs each evaluation of f on a tape. They are kept from the solve while there is room, and
/// otherwise repeated from the points of their step.
///
/// Gradient::continuous solves for y and its adjoint a backwards in time (Chen et al., 2018):
///
///     a' = -(df/dy)^T a,      dL/dtheta = integral from t0 to t1 of (df/dtheta)^T a dt.
#pragma once

#include "diffeo/autodiff/tape.hpp"
#include "diffeo/ode/batch.hpp"

namespace diffeo::ode {

enum class Gradient {
  discrete,    ///< Exact for the computed solution. It keeps the points of every step.
  continuous,  ///< Its memory does not depend on the steps, but solving backwards can drift.
};

/// About a last-level cache: from further away, an evaluation is as quick to repeat as to fetch.
inline constexpr std::size_t kTapeBytes = std::size_t{16} << 20;

/// f(t, y, theta), written with tape operations. t is 1 x 1.
template <class S>
using TapeField =
    FunctionRef<autodiff::Var<S>(autodiff::Var<S> t, autodiff::Var<S> y, autodiff::Var<S> theta)>;

/// It holds scratch memory, and must outlive the sweeps of the tapes that it records on.
template <class S>
class Integrator {
  using Var = autodiff::Var<S>;

 public:
  /// Evaluations are kept until the tape holds `tape_bytes`. That changes no number, only the
  /// speed.
  explicit Integrator(const Options& options = {}, Gradient gradient = Gradient::discrete,
                      std::size_t tape_bytes = kTapeBytes)
      : options_(options), gradient_(gradient), tape_bytes_(tape_bytes) {}

  /// y(t1). The times are 1 x 1. Like a pullback, `field` is copied into the tape, so it captures
  /// maps, spans and numbers by value. It records on the tape of its arguments.
  template <class Field>
  Result<Var> solve(const Field& field, Var y0, Var theta, Var t0, Var t1) {
    const Field* kept = new (y0.tape().arena().template array<Field>(1).data()) Field(field);
    return record({*kept, y0, theta, t0, t1});
  }
  /// The same between times that need no gradient.
  template <class Field>
  Result<Var> solve(const Field& field, Var y0, Var theta, S t0, S t1) {
    const auto constant = [&](S t) { return y0.tape().constant(Eigen::Matrix<S, 1, 1>(t)); };
    return solve(field, y0, theta, constant(t0), constant(t1));
  }

  /// Of the last solve.
  const Statistics& statistics() const { return statistics_; }
  /// Whether the last sweep could solve backwards. If not, the gradients are NaN.
  const Result<void>& sweep_result() const { return sweep_result_; }
  /// The most scratch memory that was in use at once, in bytes.
  std::size_t peak_memory() { return stages_.peak() + field_tape_.arena().peak(); }

 private:
  struct Problem {
    TapeField<S> field;
    Var y0, theta, t0, t1;
  };
  /// slope = f(time, point, theta), as records of their own.
  struct Evaluation {
    autodiff::Branch<S> branch;
    Var time, point, slope;
  };
  /// Those of a step's stages; null where they were not kept.
  using Evaluations = std::array<Evaluation*, kMaxStages>;
  /// The points of one step, side by side, in a list that runs from the last step to the first.
  struct Checkpoint {
    const Tableau* tableau;
    double from, to;
    ConstMatrixMap<S> points;
    Evaluations kept;
    const Checkpoint* previous;
  };

  Result<Var> record(const Problem& problem);
  ConstMatrixMap<S> evaluate(const Problem& problem, double t, ConstMatrixRef<S> y);
  static Evaluation record_evaluation(const Problem& problem, double t, ConstMatrixRef<S> y,
                                      Var theta);
  Evaluation repeat_evaluation(const Problem& problem, double t, ConstMatrixRef<S> y, S* theta_bar);
  static void pull_back(Evaluation& evaluation, ConstMatrixRef<S> seed);
  void sweep_steps(const Problem& problem, const Checkpoint* last, ConstMatrixMap<S> y1_bar);
  void sweep_adjoint(const Problem& problem, ConstMatrixMap<S> y1, ConstMatrixMap<S> y1_bar);

  Options options_;
  Gradient gradient_;
  std::size_t tape_bytes_;
  Statistics statistics_;
  Result<void> sweep_result_;
  Arena stages_;
  autodiff::Tape<S> field_tape_;  // For evaluations that are not kept, one at a time.
};

extern template class Integrator<float>;
extern template class Integrator<double>;

}  // namespace diffeo::ode
