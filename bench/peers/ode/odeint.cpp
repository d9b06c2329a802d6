// The problems that are not stiff.
#include <array>
#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/integrate/integrate_times.hpp>
#include <boost/numeric/odeint/stepper/bulirsch_stoer.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>

#include "diffeo/autodiff/operations.hpp"
#include "diffeo/ode/integrator.hpp"
#include "race.hpp"

namespace diffeo::race {
namespace {

namespace odeint = boost::numeric::odeint;

template <class Problem>
using Array = std::array<double, Problem::kSize>;

template <class Problem>
Answer integrate(auto stepper) {
  Array<Problem> y;
  std::ranges::copy(Problem::kStart, y.begin());
  const auto field = [](const auto& point, auto& slope, double t) { Problem()(t, point, slope); };
  odeint::integrate_adaptive(stepper, field, y, 0.0, Problem::kEnd, 1e-3);
  return Point<Problem>(y.data());
}

template <class Problem, template <class...> class Stepper>
Answer by_odeint(double tolerance) {
  return integrate<Problem>(odeint::make_controlled<Stepper<Array<Problem>>>(tolerance, tolerance));
}

template <class Problem>
void race_orbit(const char* name, const Answer& exact) {
  const auto ours = [](ode::Method method) {
    return [=](double tolerance) { return by_diffeo<Problem>({method, tolerance, tolerance}); };
  };
  const auto extrapolated = [](double tolerance) {
    return integrate<Problem>(odeint::bulirsch_stoer<Array<Problem>>(tolerance, tolerance));
  };
  run({name,
       exact,
       false,
       5,
       13,
       {{"diffeo", ours(ode::Method::automatic)},
        {"diffeo verner8", ours(ode::Method::verner8)},
        {"odeint dopri5", by_odeint<Problem, odeint::runge_kutta_dopri5>},
        {"odeint fehlberg78", by_odeint<Problem, odeint::runge_kutta_fehlberg78>},
        {"odeint bulirsch_stoer", extrapolated}}});
}

// Lotka-Volterra: the gradient by four rates of the squared distance from 1, at 21 times.

const Eigen::Vector4d kRates(1.5, 1, 3, 1);
const Vector<double> kTimes = Vector<double>::LinSpaced(21, 0, 10);

Answer fit_by_tangents(double tolerance) {
  using Tangent = autodiff::Forward<double, 4>;
  std::array<Tangent, 4> p;
  for (int i = 0; i < 4; ++i) p[i] = Tangent::variable(kRates[i], i);
  const auto field = [&](double, const auto& y, auto& slope) {
    slope[0] = y[0] * (p[0] - p[1] * y[1]);
    slope[1] = y[1] * (p[3] * y[0] - p[2]);
  };
  const auto states =
      ode::solve_at(field, Eigen::Vector2<Tangent>(1, 1), {kTimes.data(), 21},
                    {.relative_tolerance = tolerance, .absolute_tolerance = tolerance});
  Tangent loss = 0;
  for (const auto& y : *states) loss += square(y[0] - 1) + square(y[1] - 1);
  return Eigen::Vector4d::NullaryExpr([&](Index i) { return loss.tangents[i]; });
}

Answer fit_on_tape(double tolerance) {
  using Var = autodiff::Var<double>;
  static autodiff::Tape<double> tape;
  const auto field = [](Var, Var y, Var p) {
    const Var prey = y[0];
    const Var hunters = y[1];
    return join_rows(prey * (p[0] - p[1] * hunters), hunters * (p[3] * prey - p[2]));
  };
  tape.reset();
  ode::Integrator<double> integrator(
      {.relative_tolerance = tolerance, .absolute_tolerance = tolerance});
  const Var p = tape.variable(kRates);
  const Var y0 = tape.constant(Eigen::Vector2d(1, 1));
  tape.backward(sum(square(*integrator.solve_at(field, y0, p, {kTimes.data(), 21}) - 1.0)));
  return p.adjoint();
}

/// With the sensitivity equations written out by hand, which no differentiator beats.
Answer fit_by_odeint(double tolerance) {
  using State = std::array<double, 10>;
  const auto field = [p = kRates](const State& y, State& slope, double /*t*/) {
    const double growth = p[0] - p[1] * y[1];
    const double gain = p[3] * y[0] - p[2];
    slope[0] = y[0] * growth;
    slope[1] = y[1] * gain;
    for (int k = 0; k < 4; ++k) {
      slope[2 + k] = growth * y[2 + k] - p[1] * y[0] * y[6 + k];
      slope[6 + k] = p[3] * y[1] * y[2 + k] + gain * y[6 + k];
    }
    slope[2] += y[0];
    slope[3] -= y[0] * y[1];
    slope[8] -= y[1];
    slope[9] += y[0] * y[1];
  };
  Eigen::Vector4d gradient = Eigen::Vector4d::Zero();
  const auto observe = [&](const State& y, double /*t*/) {
    for (int k = 0; k < 4; ++k) gradient[k] += 2 * ((y[0] - 1) * y[2 + k] + (y[1] - 1) * y[6 + k]);
  };
  State y{1, 1};
  odeint::integrate_times(
      odeint::make_dense_output<odeint::runge_kutta_dopri5<State>>(tolerance, tolerance), field, y,
      kTimes.begin(), kTimes.end(), 1e-2, observe);
  return gradient;
}

}  // namespace

void race_odeint() {
  race_orbit<test::Pleiades>("Pleiades", Point<test::Pleiades>(test::Pleiades::kSolution));
  race_orbit<test::Arenstorf>("Arenstorf orbit", Point<test::Arenstorf>(test::Arenstorf::kStart));
  race_orbit<test::Lorenz>("Lorenz",
                           by_odeint<test::Lorenz, odeint::runge_kutta_fehlberg78>(1e-15));
  run({"Lotka-Volterra gradient",
       fit_by_odeint(1e-14),
       true,
       4,
       9,
       {{"diffeo", fit_by_tangents},
        {"diffeo tape", fit_on_tape},
        {"odeint by hand", fit_by_odeint}}});
}

}  // namespace diffeo::race
