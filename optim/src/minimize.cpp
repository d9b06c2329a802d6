#include "diffeo/optim/minimize.hpp"

#include <cmath>
#include <optional>

#include "inverse_hessian.hpp"

namespace diffeo::optim {
namespace {

constexpr int kMaxMemory = 1000;
constexpr double kProbeLength = 1e-7;  // Relative to the point, for differences of a projection.
constexpr double kMinCurvatureCosine = 1e-10;

/// The current point of a minimisation, and the moves from it.
class Descent {
 public:
  Descent(Objective objective, ConstVectorRef<double> start, const MinimizeOptions& options)
      : objective_(objective), options_(options), x_(start), gradient_(start.size()) {
    trial_gradient_.resize(start.size());
    if (options.projection) options.projection(x_);
    value_ = objective_(x_, gradient_);
  }

  const Vector<double>& x() const { return x_; }
  const Vector<double>& gradient() const { return gradient_; }
  double value() const { return value_; }
  int evaluations() const { return evaluations_; }

  /// The steepest way down that stays feasible: minus the gradient, if there is no projection.
  void downhill(Vector<double>& direction) {
    direction = -gradient_;
    direction = feasible_velocity(x_, x_, direction);
  }

  /// Moves to a lower point along `direction`, if the line search finds one.
  bool move(const Vector<double>& direction, double first_step) {
    const LinePoint start{0, value_, gradient_.dot(feasible_velocity(x_, x_, direction))};
    if (!(start.slope < 0)) return false;

    double last_step = 0;
    const auto line = [&](double step) {
      last_step = step;
      return evaluate(direction, step);
    };
    const LinePoint found = line_search(line, start, first_step, options_.line_search);
    if (found.step == 0) return false;
    if (found.step != last_step) evaluate(direction, found.step);
    x_.swap(trial_);
    gradient_.swap(trial_gradient_);
    value_ = found.value;
    return true;
  }

 private:
  LinePoint evaluate(const Vector<double>& direction, double step) {
    trial_ = x_ + step * direction;
    if (options_.projection) {
      unprojected_ = trial_;
      options_.projection(trial_);
    }
    ++evaluations_;
    const double value = objective_(trial_, trial_gradient_);
    return {step, value, trial_gradient_.dot(feasible_velocity(unprojected_, trial_, direction))};
  }

  /// The velocity of `projected` = P(point) when the point moves with `velocity`. A finite
  /// difference finds it, so that a projection need not come with a derivative.
  const Vector<double>& feasible_velocity(const Vector<double>& point,
                                          const Vector<double>& projected,
                                          const Vector<double>& velocity) {
    if (!options_.projection || velocity.isZero(0)) return velocity;
    const double time = kProbeLength * (1 + point.norm()) / velocity.norm();
    ahead_ = point + time * velocity;
    probe_ = ahead_;
    options_.projection(probe_);
    if (probe_ == ahead_) return velocity;
    probe_ = (probe_ - projected) / time;
    return probe_;
  }

  Objective objective_;
  const MinimizeOptions& options_;
  Vector<double> x_, gradient_;
  Vector<double> trial_, trial_gradient_;
  Vector<double> unprojected_, ahead_, probe_;
  double value_ = 0;
  int evaluations_ = 1;
};

std::optional<Stop> reason_to_stop(const std::vector<double>& history, bool is_flat,
                                   const MinimizeOptions& options) {
  const int iterations = static_cast<int>(history.size()) - 1;
  const double value = history.back();
  if (value <= options.target_value) return Stop::target_reached;
  if (is_flat) return Stop::small_gradient;
  if (iterations >= options.patience &&
      history[iterations - options.patience] - value <=
          options.value_tolerance * std::abs(value) + options.negligible_decrease) {
    return Stop::small_decrease;
  }
  if (iterations >= options.max_iterations) return Stop::max_iterations;
  if (!keep_going(options.progress, {"minimising", iterations, options.max_iterations})) {
    return Stop::cancelled;
  }
  return std::nullopt;
}

template <class InverseHessian>
Stop iterate(Descent& descent, InverseHessian inverse_hessian, std::vector<double>& history,
             const MinimizeOptions& options) {
  Vector<double> downhill, direction, s, y;
  descent.downhill(downhill);
  const double flat =
      options.gradient_tolerance * std::min(descent.gradient().lpNorm<Eigen::Infinity>(), 1.0);
  while (true) {
    history.push_back(descent.value());
    if (const auto stop = reason_to_stop(history, downhill.isZero(flat), options)) return *stop;

    s = descent.x();
    bool moved = false;
    if (!inverse_hessian.empty()) {
      direction = downhill;
      inverse_hessian.apply(direction);
      moved = descent.move(direction, 1);
    }
    if (!moved) {  // There is no estimate yet, or it has led astray.
      inverse_hessian.clear();
      if (!descent.move(downhill, options.first_step / downhill.norm())) return Stop::no_descent;
    }

    s = descent.x() - s;
    y = downhill;
    descent.downhill(downhill);
    y -= downhill;
    // Only positive curvature keeps the estimate positive definite.
    if (s.dot(y) > kMinCurvatureCosine * s.norm() * y.norm()) inverse_hessian.update(s, y);
  }
}

}  // namespace

std::string_view describe(Stop stop) {
  switch (stop) {
    case Stop::small_gradient:
      return "the gradient vanished";
    case Stop::small_decrease:
      return "the value stopped falling";
    case Stop::target_reached:
      return "the value reached its target";
    case Stop::no_descent:
      return "no step lowered the value";
    case Stop::max_iterations:
      return "the iterations ran out";
    case Stop::cancelled:
      break;
  }
  return "it was cancelled";
}

Result<void> validate(const MinimizeOptions& options) {
  if (options.memory < 1 || options.memory > kMaxMemory) {
    return fail("memory is ", options.memory, "; it must be from 1 to ", kMaxMemory);
  }
  if (options.max_iterations < 0) {
    return fail("max_iterations is ", options.max_iterations, "; it must be at least 0");
  }
  if (options.patience < 1) return fail("patience is ", options.patience, "; it must be positive");
  if (!(options.first_step > 0 && std::isfinite(options.first_step))) {
    return fail("first_step is ", options.first_step, "; it must be positive and finite");
  }
  const double c1 = options.line_search.sufficient_decrease;
  const double c2 = options.line_search.curvature;
  if (!(0 < c1 && c1 < c2 && c2 < 1)) {
    return fail("line_search.sufficient_decrease is ", c1, " and line_search.curvature is ", c2,
                "; they must rise in that order between 0 and 1");
  }
  return {};
}

Result<Summary> minimize(Objective objective, VectorRef<double> x, const MinimizeOptions& options) {
  DIFFEO_TRY(validate(options));
  if (options.method == Method::bfgs && x.size() > kMaxBfgsUnknowns) {
    return fail("there are ", x.size(), " unknowns; bfgs takes at most ", kMaxBfgsUnknowns,
                ", so use lbfgs");
  }
  Descent descent(objective, x, options);
  if (!std::isfinite(descent.value())) {
    return fail("the value at the start is ", descent.value(), "; it must be finite");
  }
  if (!descent.gradient().allFinite()) return fail("the gradient at the start is not finite");

  Summary summary{.initial_value = descent.value()};
  summary.stop = options.method == Method::bfgs
                     ? iterate(descent, DenseInverseHessian(x.size()), summary.history, options)
                     : iterate(descent, LimitedInverseHessian(x.size(), options.memory),
                               summary.history, options);
  x = descent.x();
  summary.value = descent.value();
  summary.iterations = static_cast<int>(summary.history.size()) - 1;
  summary.evaluations = descent.evaluations();
  return summary;
}

}  // namespace diffeo::optim
