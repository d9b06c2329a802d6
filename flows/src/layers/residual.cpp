#include "layers/residual.hpp"

#include <cmath>

#include "diffeo/core/product.hpp"
#include "diffeo/nn/evaluate.hpp"
#include "layers/elimination.hpp"

namespace diffeo::flows {
namespace {

// After its fixed terms, the roulette goes on to each further one with this probability.
constexpr double kSurvival = 0.75;

template <class S>
void add_exact(ResidualPass<S>& pass, MatrixMap<S> state, Arena& arena, bool for_gradient) {
  const Index d = state.rows() - 1;
  const Index stride = padded<S>(d);
  pass.matrices = arena.vector<S>(stride * d * state.cols()).setZero().data();
  for (Index k = 0; k < d; ++k) pass.at.push({.axis = k}, pass.columns(k), arena);

  for (Index sample = 0; sample < state.cols(); ++sample) {
    S* const a = pass.matrices + sample * stride * d;
    for (Index i = 0; i < d; ++i) a[i + i * stride] += 1;
    state(d, sample) += eliminate(a, d, for_gradient, arena);
    for (Index j = 1; j < d && for_gradient; ++j) {
      for (Index i = 0; i < j; ++i) std::swap(a[i + j * stride], a[j + i * stride]);
    }
  }
}

template <class S>
void add_small_determinant(const Linearization<S>& at, MatrixMap<S> state, Arena& arena) {
  const Index width = at.network()[0].outputs();
  const Arena::Scope scope(arena);
  MatrixMap<S> round_trip = arena.matrix<S>(padded<S>(width), width).setZero();
  multiply<S>(round_trip.topRows(width), at.weights(0), at.weights(1));
  MatrixMap<S> a = arena.matrix<S>(round_trip.rows(), width);
  for (Index sample = 0; sample < state.cols(); ++sample) {
    for (Index j = 0; j < width; ++j) a.col(j) = at.slope(0)(j, sample) * round_trip.col(j);
    a.diagonal().array() += 1;
    state(state.rows() - 1, sample) += eliminate(a.data(), width, false, arena);
  }
}

// A term that is reached with probability q counts 1/q times, so the sum has no bias.
template <class S>
void add_series(ResidualPass<S>& pass, MatrixMap<S> state, int terms, bool roulette, Random& random,
                Arena& arena) {
  const Index d = state.rows() - 1;
  const MatrixMap<S> probes = random_signs<S>(d, state.cols(), random, arena);
  MatrixMap<S> solved = arena.matrix<S>(d, state.cols()).setZero();
  pass.probes = probes.data();
  pass.solved = solved.data();

  const Arena::Scope scope(arena);
  MatrixMap<S> power = arena.matrix<S>(d, state.cols());  // (-J)^k v.
  power = probes;
  S weight = 1;
  for (int k = 1; k <= terms || (roulette && random.uniform() < kSurvival); ++k) {
    if (k > terms) weight /= static_cast<S>(kSurvival);
    solved += weight * power;
    pass.at.push({power.data()}, power, arena);
    power = -power;
    state.row(d) -= weight / static_cast<S>(k) * probes.cwiseProduct(power).colwise().sum();
  }
}

}  // namespace

template <class S>
ResidualPass<S> apply_residual(const Network& network, const S* parameters, MatrixMap<S> state,
                               LogDeterminant method, int terms, Random& random, Arena& arena,
                               bool for_gradient) {
  auto points = state.topRows(network.dimension());
  ResidualPass<S> pass{{network, parameters, 0, points, arena, for_gradient}};
  points += pass.at.output();
  if (method != LogDeterminant::exact) {
    add_series(pass, state, terms, method == LogDeterminant::roulette, random, arena);
  } else if (has_small_determinant(network) && !for_gradient) {
    add_small_determinant(pass.at, state, arena);
  } else {
    add_exact(pass, state, arena, for_gradient);
  }
  return pass;
}

template <class S>
bool invert_residual(const Network& network, const S* parameters, MatrixMap<S> points,
                     Arena& arena) {
  // Going only part of the way is still a contraction, and damps the modes that would oscillate.
  constexpr S kDamping = 0.8;
  constexpr S kEpsilon = std::numeric_limits<S>::epsilon();
  constexpr int kMaxIterations = 10000;
  const Arena::Scope scope(arena);
  const ConstVectorMap<S> weights(parameters, network.parameter_count());
  MatrixMap<S> target = arena.matrix<S>(points.rows(), points.cols());
  MatrixMap<S> misfit = arena.matrix<S>(points.rows(), points.cols());
  VectorMap<S> size = arena.vector<S>(points.cols());
  target = points;
  size = target.colwise().norm().transpose().array() + std::sqrt(static_cast<S>(points.rows()));

  // In exact arithmetic every misfit shrinks in every iteration, so go on until rounding ends that.
  S worst = std::numeric_limits<S>::infinity();
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    nn::evaluate<S>(network.layers(), weights, points, misfit, arena);
    misfit += points - target;
    if (!misfit.allFinite()) return false;
    const S previous = worst;
    worst = misfit.colwise().norm().cwiseQuotient(size.transpose()).maxCoeff();
    if (worst <= kEpsilon || (worst >= previous && worst <= 100 * kEpsilon)) return true;
    points -= kDamping * misfit;
  }
  return false;
}

#define DIFFEO_RESIDUAL(S)                                                                        \
  template ResidualPass<S> apply_residual(const Network&, const S*, MatrixMap<S>, LogDeterminant, \
                                          int, Random&, Arena&, bool);                            \
  template bool invert_residual(const Network&, const S*, MatrixMap<S>, Arena&);
DIFFEO_RESIDUAL(float)
DIFFEO_RESIDUAL(double)
#undef DIFFEO_RESIDUAL

}  // namespace diffeo::flows
