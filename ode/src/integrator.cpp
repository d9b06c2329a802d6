#include "diffeo/ode/integrator.hpp"

#include <algorithm>
#include <cmath>

namespace diffeo::ode {
namespace {

template <class S>
Eigen::Matrix<S, 1, 1> one_by_one(double value) {
  return Eigen::Matrix<S, 1, 1>(static_cast<S>(value));
}

}  // namespace

template <class S>
Result<autodiff::Var<S>> Integrator<S>::record(const Problem& problem) {
  autodiff::Tape<S>& tape = problem.y0.tape();
  Arena& arena = tape.arena();
  MatrixMap<S> y = arena.matrix<S>(problem.y0.rows(), problem.y0.cols());
  y = problem.y0.value();

  const bool discrete = gradient_ == Gradient::discrete;
  Evaluations recent{};  // The latest is the last.
  const auto field = [&](double t, ConstMatrixMap<S> point, MatrixMap<S> slope) {
    std::shift_left(recent.begin(), recent.end(), 1);
    recent.back() = nullptr;
    if (discrete && arena.used() < tape_bytes_) {
      recent.back() = new (arena.array<Evaluation>(1).data())
          Evaluation(record_evaluation(problem, t, point, problem.theta));
      slope = recent.back()->slope.value();
    } else {
      slope = evaluate(problem, t, point);
    }
  };
  const Checkpoint* last = nullptr;
  const auto keep_points = [&](const Step<MatrixMap<S>>& step) {
    if (!discrete) return;
    const int count = step.tableau.stages - 1;  // The last point begins the next step.
    MatrixMap<S> points = arena.matrix<S>(y.rows(), count * y.cols());
    for (int i = 0; i < count; ++i) points.middleCols(i * y.cols(), y.cols()) = step.points[i];
    // The first stage is the last of the step before. In the first step it is repeated.
    Evaluations kept{last != nullptr ? last->kept[count] : nullptr};
    std::copy(recent.end() - count, recent.end(), kept.begin() + 1);
    last = new (arena.array<Checkpoint>(1).data())
        Checkpoint{&step.tableau, step.from, step.to, {points.data(), points.rows(), points.cols()},
                   kept,          last};
  };
  DIFFEO_ASSIGN(statistics_, solve_batch<S>(field, y, problem.t0.scalar(), problem.t1.scalar(),
                                            options_, stages_, keep_points));

  const auto pullback = [this, problem, last](ConstMatrixMap<S> y1, ConstMatrixMap<S> y1_bar) {
    sweep_result_ = {};
    // Without steps (t0 = t1) the two gradients agree, and only the continuous one needs none.
    last != nullptr ? sweep_steps(problem, last, y1_bar) : sweep_adjoint(problem, y1, y1_bar);
  };
  return tape.record_in_place("ode", {problem.y0, problem.theta, problem.t0, problem.t1}, y,
                              pullback);
}

template <class S>
ConstMatrixMap<S> Integrator<S>::evaluate(const Problem& problem, double t, ConstMatrixRef<S> y) {
  field_tape_.reset();
  const Var slope = problem.field(field_tape_.constant(one_by_one<S>(t)), field_tape_.constant(y),
                                  field_tape_.borrow(problem.theta.value()));
  assert(slope.rows() == y.rows() && slope.cols() == y.cols());
  return slope.value();
}

/// On the tape of `theta`.
template <class S>
auto Integrator<S>::record_evaluation(const Problem& problem, double t, ConstMatrixRef<S> y,
                                      Var theta) -> Evaluation {
  autodiff::Tape<S>& tape = theta.tape();
  Evaluation evaluation;
  tape.on_branch(evaluation.branch, [&] {
    evaluation.time = tape.variable(one_by_one<S>(t));
    evaluation.point = tape.variable(y);
    evaluation.slope = problem.field(evaluation.time, evaluation.point, theta);
  });
  assert(evaluation.slope.rows() == y.rows() && evaluation.slope.cols() == y.cols());
  return evaluation;
}

/// It lasts until the next, and its pullback adds to `theta_bar`, unless that is null.
template <class S>
auto Integrator<S>::repeat_evaluation(const Problem& problem, double t, ConstMatrixRef<S> y,
                                      S* theta_bar) -> Evaluation {
  field_tape_.reset();
  const ConstMatrixMap<S> values = problem.theta.value();
  const auto size = static_cast<std::size_t>(values.size());
  const Var flat = theta_bar != nullptr
                       ? field_tape_.parameters({values.data(), size}, {theta_bar, size})
                       : field_tape_.borrow(values);
  return record_evaluation(problem, t, y, field_tape_.view(flat, 0, values.rows(), values.cols()));
}

/// Leaves the products of `seed` with the derivatives of f in the adjoints of its arguments.
template <class S>
void Integrator<S>::pull_back(Evaluation& evaluation, ConstMatrixRef<S> seed) {
  autodiff::Tape<S>& tape = evaluation.point.tape();
  tape.on_branch(evaluation.branch, [&] { tape.backward(evaluation.slope, seed); });
}

template <class S>
void Integrator<S>::sweep_steps(const Problem& problem, const Checkpoint* last,
                                ConstMatrixMap<S> y1_bar) {
  const Index rows = y1_bar.rows();
  const Index cols = y1_bar.cols();
  S* const theta_bar = problem.theta.needs_gradient() ? problem.theta.adjoint().data() : nullptr;
  const Arena::Scope scope(stages_);
  MatrixMap<S> y_bar = stages_.matrix<S>(rows, cols);
  MatrixMap<S> slope_bar = stages_.matrix<S>(rows, cols);
  MatrixMap<S> point_bars = stages_.matrix<S>(rows, kMaxStages * cols);
  const auto point_bar = [&](int i) { return point_bars.middleCols(i * cols, cols); };

  // Every step length is a fixed part of the span t1 - t0, and so is every stage time's offset.
  const double t0 = problem.t0.scalar();
  const double span = problem.t1.scalar() - t0;
  double span_bar = 0;
  double shift_bar = 0;

  y_bar = y1_bar;
  for (const Checkpoint* step = last; step != nullptr; step = step->previous) {
    const Tableau& tableau = *step->tableau;
    point_bar(tableau.stages - 1) = y_bar;
    for (int i = tableau.stages - 2; i >= 0; --i) {
      slope_bar.setZero();
      for (int j = i + 1; j < tableau.stages; ++j) {
        slope_bar += static_cast<S>((step->to - step->from) * tableau.a[j][i]) * point_bar(j);
      }
      const double t = stage_time(tableau, i, step->from, step->to);
      Evaluation stage =
          step->kept[i] != nullptr
              ? *step->kept[i]
              : repeat_evaluation(problem, t, step->points.middleCols(i * cols, cols), theta_bar);
      pull_back(stage, slope_bar);
      point_bar(i) = stage.point.adjoint();
      y_bar += point_bar(i);
      const S t_bar = stage.time.adjoint()(0, 0);
      span_bar += (slope_bar.cwiseProduct(stage.slope.value()).sum() + t_bar * (t - t0)) / span;
      shift_bar += t_bar;
    }
  }
  problem.y0.add_to_adjoint(y_bar);
  problem.t0.add_to_adjoint(one_by_one<S>(shift_bar - span_bar));
  problem.t1.add_to_adjoint(one_by_one<S>(span_bar));
}

template <class S>
void Integrator<S>::sweep_adjoint(const Problem& problem, ConstMatrixMap<S> y1,
                                  ConstMatrixMap<S> y1_bar) {
  // The equations are linear in a, and the absolute tolerance suits an a of size 1.
  const S scale = y1_bar.template lpNorm<Eigen::Infinity>();
  if (scale == 0) return;
  const Index size = y1.size();
  const Index theta_size = problem.theta.needs_gradient() ? problem.theta.size() : 0;
  const auto part = [&](auto* data, int i) {
    return ConstMatrixMap<S>(data + i * size, y1.rows(), y1.cols());
  };

  // One column: y, then a, then minus the integral for theta.
  const Arena::Scope scope(stages_);
  MatrixMap<S> state = stages_.matrix<S>(2 * size + theta_size, 1);
  state << y1.reshaped(), y1_bar.reshaped() / scale, Vector<S>::Zero(theta_size);
  const auto field = [&](double t, ConstMatrixMap<S> point, MatrixMap<S> slope) {
    slope.bottomRows(theta_size).setZero();
    Evaluation at = repeat_evaluation(problem, t, part(point.data(), 0),
                                      theta_size > 0 ? slope.data() + 2 * size : nullptr);
    pull_back(at, part(point.data(), 1));
    slope.topRows(2 * size) << at.slope.value().reshaped(), -at.point.adjoint().reshaped();
  };
  const double t0 = problem.t0.scalar();
  const double t1 = problem.t1.scalar();
  if (const auto solved = solve_batch<S>(field, state, t1, t0, options_, stages_); !solved) {
    sweep_result_ = fail("solving backwards: ", solved.error().message,
                         "; Gradient::discrete does not solve backwards");
    state.setConstant(std::numeric_limits<S>::quiet_NaN());
  }
  state *= scale;

  const ConstMatrixMap<S> y0_bar = part(state.data(), 1);
  problem.y0.add_to_adjoint(y0_bar);
  problem.theta.add_to_adjoint(
      -ConstMatrixMap<S>(state.data() + 2 * size, problem.theta.rows(), problem.theta.cols()));
  if (problem.t0.needs_gradient()) {
    problem.t0.adjoint()(0, 0) -=
        y0_bar.cwiseProduct(evaluate(problem, t0, problem.y0.value())).sum();
  }
  if (problem.t1.needs_gradient()) {
    problem.t1.adjoint()(0, 0) += y1_bar.cwiseProduct(evaluate(problem, t1, y1)).sum();
  }
}

template class Integrator<float>;
template class Integrator<double>;

}  // namespace diffeo::ode
