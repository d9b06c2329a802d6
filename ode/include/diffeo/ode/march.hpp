/// @file
/// The loop of every solve: attempt a step, accept or reject it, and choose the next length. Below
/// it, the choice of the method that takes the steps.
///
///     Course course(options, t0, t1, y.size());
///     DIFFEO_TRY(march(field, y, course, observer, [&] { return y; }));
#pragma once

#include <optional>

#include "diffeo/ode/controller.hpp"
#include "diffeo/ode/course.hpp"
#include "diffeo/ode/methods/radau.hpp"
#include "diffeo/ode/methods/verner8.hpp"
#include "diffeo/ode/stepper.hpp"

namespace diffeo::ode::detail {

/// The error of a step whose length is fixed: none, unless it failed.
template <class Stepper>
[[gnu::always_inline]] inline double fixed_step_error(const Stepper& stepper) {
  if constexpr (Stepper::kMethod.implicit) {
    if (!stepper.converged()) return NAN;
  }
  return all_finite(stepper.step().points.back()) ? 0 : NAN;
}

template <class Stepper>
[[gnu::always_inline]] inline bool should_change_over(Stepper& stepper, Course& course,
                                                      double steps_left) {
  if constexpr (requires { stepper.stiffness(0, 0); }) {
    const Options& options = course.options;
    return course.changeover.allowed && course.statistics.steps % Changeover::kStepsPerLook == 0 &&
           course.changeover.look(
               stepper.stiffness(options.absolute_tolerance, options.relative_tolerance),
               steps_left, course.coupled);
  }
  return false;
}

template <class State>
[[gnu::always_inline]] inline double share_of_tolerance(const Step<State>& step, Course& course) {
  double size = 0;
  double change = 0;
  for_each_entry(step.points.back(), [&](Index /*i*/, auto pick) DIFFEO_INLINE {
    const double y = autodiff::value_of(pick(step.points.back()));
    size = std::max(size, std::abs(y));
    change = std::max<double>(change, std::abs(y - autodiff::value_of(pick(step.points.front()))));
  });
  return course.share_of_tolerance(step.to, size, change / std::abs(step.to - step.from),
                                   std::numeric_limits<Real<State>>::epsilon());
}

/// The length to try after a step of `h` was accepted, where `length` had been proposed.
template <class State, bool kImplicit, class Control>
[[gnu::always_inline]] inline double length_after(Control& controller, double error, double h,
                                                  double length) {
  // If the length stays, the processor can begin the next step before it has judged this one.
  constexpr bool waits = kSmall<State> && std::is_same_v<Control, Controller>;
  if (waits && error > 0.15 && error < 0.7) return length;
  const double growth = controller.after_accepting(error, h);
  // An implicit method that keeps its length keeps its factors.
  return kImplicit && growth > 1 && growth < 1.2 ? h : h * growth;
}

/// Steps to the end of the course's piece, or until an observer or a change of method intervenes.
template <class Stepper, class Field, class Observer>
[[gnu::always_inline]] inline Result<void> take_steps(Stepper& stepper, Field& field,
                                                      Course& course, Observer& observe) {
  using State = std::remove_cvref_t<decltype(stepper.state())>;
  constexpr const Tableau& method = Stepper::kMethod;
  constexpr double resolution = 8 * std::numeric_limits<double>::epsilon();
  const Options& options = course.options;
  double absolute = options.absolute_tolerance;
  double relative = options.relative_tolerance;
  const bool fixed = method.error_order == 0 || options.fixed_steps > 0;
  Statistics& statistics = course.statistics;
  double t = course.t;
  double length = course.length;
  if (!fixed && !all_finite(stepper.slope())) return course.not_finite(t);
  if (!fixed && length == 0) {
    length = choose_first_step(stepper, field, t, course.end, absolute, relative);
    length = std::max(std::min(length, course.longest_first_step), 100 * resolution * std::abs(t));
  }

  constexpr bool predictive = method.implicit || method.error_order > 5;
  std::conditional_t<predictive, PredictiveController, Controller> controller(
      std::max(method.error_order, 1));
  for (bool go_on = true; go_on && t != course.end;) {
    if (!fixed && statistics.steps + statistics.rejected >= options.max_steps) {
      return course.too_many_steps(t);
    }
    // Choose the step. Stretching it by a hundredth saves a tiny last one.
    const double target = course.target(t);
    const bool last = std::min(1.01 * length, options.max_step) >= std::abs(target - t);
    const double h = last ? std::abs(target - t) : std::min(length, options.max_step);
    if (!fixed && !last && h <= resolution * std::abs(t)) return course.step_underflow(t);
    double next = last ? target : t + course.direction * h;
    if (fixed) next = course.next_on_grid(t, target);

    // Attempt it, and reject it if its error, in tolerances, exceeds 1.
    stepper.attempt(field, t, next);
    const double error = fixed ? fixed_step_error(stepper) : stepper.error(absolute, relative);
    if (!(error <= 1)) {
      if (fixed) return course.not_finite(next);
      length = h * controller.after_rejecting(error);
      ++statistics.rejected;
      continue;
    }

    // Accept it.
    ++statistics.steps;
    statistics.stiff_steps += method.implicit;
    if (method.dense_stages > 0 && course.interpolates) stepper.prepare_interpolant(field);
    statistics.stopped = !show(observe, stepper.step());
    go_on = !statistics.stopped &&
            !should_change_over(stepper, course, std::abs(course.end - next) / h);
    if ((kHasTangents<State> || course.differentiated) && statistics.stiff_steps > 0) {
      const double share = share_of_tolerance(stepper.step(), course);
      absolute = share * options.absolute_tolerance;
      relative = share * options.relative_tolerance;
    }
    stepper.advance();
    course.t = t = next;
    const bool cut_short = last && h < length / 2;  // Such a step says little about the next.
    if (!cut_short) length = length_after<State, method.implicit>(controller, error, h, length);
  }
  course.length = length;
  if (!all_finite(stepper.state())) return course.not_finite(t);
  return {};
}

/// take_steps() from y and into y, which after an error is the last state that was reached.
template <class Stepper, class Field, class State, class Observer>
[[gnu::noinline]] Result<void> run(Stepper& given, Field& field, State& y, Course& course,
                                   Observer& observe) {
  // Nothing else can see a copy, so the compiler may keep its stages in registers.
  constexpr bool small = kSmall<State> && !Stepper::kMethod.implicit;
  std::conditional_t<small, Stepper, Stepper&> stepper = given;
  if (!all_finite(y)) return course.not_finite(course.t);
  if (y.size() == 0) {
    course.t = course.end;
    return {};
  }
  stepper.start(field, course.t, y);
  Result<void> result = take_steps(stepper, field, course, observe);
  y = stepper.state();
  course.statistics.evaluations += stepper.evaluations();
  return result;
}

template <class Stepper, class Field, class State, class Observer>
Result<void> run_pieces(Stepper stepper, Field& field, State& y, Course& course,
                        Observer& observe) {
  while (course.find_piece()) DIFFEO_TRY(run(stepper, field, y, course, observe));
  return {};
}

/// Takes y along the course by the method of its options. `make()` gives room for one state.
template <class Field, class State, class Observer, class Make>
Result<void> march(Field& field, State& y, Course& course, Observer& observe, const Make& make) {
  const Options& options = course.options;
  if (options.method == Method::rk4) {
    return run_pieces(Stepper<kRungeKutta4, State>(make), field, y, course, observe);
  }
  if (options.method == Method::verner8) {
    return run_pieces(Stepper<kVerner8, State>(make), field, y, course, observe);
  }

  const bool fits = course.coupled <= kMaxStiffEntries;
  if (options.method == Method::radau && !fits) {
    return fail_field("method", " is radau, which takes at most ", kMaxStiffEntries,
                      " entries; the state has ", course.coupled);
  }
  Changeover& changeover = course.changeover;
  changeover.allowed = options.method == Method::automatic && options.fixed_steps == 0 && fits;
  changeover.stiff |= options.method == Method::radau;
  Stepper<kDormandPrince, State> dormand_prince(make);
  std::optional<Radau<State>> radau;
  while (course.find_piece()) {
    if (!changeover.stiff) {
      DIFFEO_TRY(run(dormand_prince, field, y, course, observe));
      continue;
    }
    if (!radau) radau.emplace(make, options, course.coupled);
    if (Result<void> result = run(*radau, field, y, course, observe); !result) {
      const Statistics& so_far = course.statistics;
      if (!changeover.allowed || so_far.steps + so_far.rejected >= options.max_steps) return result;
      // A discontinuous field can look stiff and defeat Newton, where explicit steps get through.
      changeover.allowed = changeover.stiff = false;
      course.length = 0;
    }
  }
  return {};
}

}  // namespace diffeo::ode::detail
