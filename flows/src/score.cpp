#include "diffeo/flows/score.hpp"

#include "chunk.hpp"
#include "diffeo/ode/batch.hpp"
#include "layers/affine.hpp"
#include "layers/continuous.hpp"
#include "layers/residual.hpp"

namespace diffeo::flows {
namespace {

template <class S>
Result<void> apply_layer(const Layer& layer, Shape shape, const S* parameters, MatrixMap<S> state,
                         const Accuracy& accuracy, Random& random, Arena& arena) {
  if (layer.kind == Kind::affine) {
    apply_affine(parameters, shape.size(), state);
    return {};
  }
  const Arena::Scope scope(arena);
  const Network network(layer, shape);
  const LogDeterminant method = method_for(layer, shape, accuracy, false);
  if (layer.kind == Kind::residual) {
    apply_residual(network, parameters, state, method, accuracy.terms, random, arena, false);
    return {};
  }
  const Field<S> field = make_field(network, parameters, method, state.cols(), random, arena);
  const auto slope_at = [&](double time, ConstMatrixMap<S> point, MatrixMap<S> slope) {
    const Arena::Scope evaluation(arena);
    evaluate_field(field, time, point, slope, arena, false);
  };
  DIFFEO_TRY(ode::solve_batch<S>(slope_at, state, 0, 1, solver_options(accuracy.tolerance), arena));
  return {};
}

}  // namespace

Result<void> validate(const Accuracy& accuracy) {
  if (!(accuracy.tolerance >= 1e-14 && accuracy.tolerance <= 0.5)) {
    return fail("tolerance is ", accuracy.tolerance, "; it must be from 1e-14 to 0.5");
  }
  if (accuracy.terms < 1 || accuracy.terms > 10000) {
    return fail("terms is ", accuracy.terms, "; it must be from 1 to 10000");
  }
  return {};
}

bool is_estimated(std::span<const Layer> layers, Shape shape, const Accuracy& accuracy) {
  return std::any_of(layers.begin(), layers.end(), [&](const Layer& layer) {
    return method_for(layer, shape, accuracy, false) != LogDeterminant::exact;
  });
}

Index chunk_size(std::span<const Layer> layers, Shape shape) {
  Index widest = shape.size();
  for (const Layer& layer : layers) {
    if (layer.kind != Kind::affine) widest = std::max(widest, Network(layer, shape)[0].outputs());
  }
  return std::clamp<Index>(16384 / widest, 1, layers.empty() ? 256 : 64);
}

template <class S>
MatrixMap<S> initial_state(const GaussianView& gaussian, ConstMatrixRef<double> samples,
                           Arena& arena) {
  const Index d = samples.cols();
  MatrixMap<S> state = arena.matrix<S>(d + 1, samples.rows());
  const Arena::Scope scope(arena);
  MatrixMap<double> whitened = arena.matrix<double>(samples.rows(), d);
  whitened = samples;
  gaussian.whiten(whitened);
  state.topRows(d) = whitened.transpose().cast<S>();
  state.row(d).setZero();
  return state;
}

template <class S>
void read_log_densities(const GaussianView& gaussian, ConstMatrixRef<S> state,
                        VectorRef<double> log_densities) {
  const Index d = gaussian.dimension();
  const double peak = gaussian.log_peak();
  for (Index j = 0; j < state.cols(); ++j) {
    const double squared_radius = state.col(j).head(d).template cast<double>().squaredNorm();
    log_densities[j] = state(d, j) - squared_radius / 2 + peak;
  }
}

template <class S>
Result<void> score_chunk(const FlowView<S>& flow, ConstMatrixRef<double> samples,
                         VectorRef<double> log_densities, const Accuracy& accuracy, Random& random,
                         Arena& arena) {
  const Arena::Scope scope(arena);
  const MatrixMap<S> state = initial_state<S>(flow.gaussian, samples, arena);
  const S* parameters = flow.parameters.data();
  for (const Layer& layer : flow.layers) {
    DIFFEO_TRY(apply_layer(layer, flow.shape, parameters, state, accuracy, random, arena));
    parameters += parameter_count(layer, flow.shape);
  }
  read_log_densities<S>(flow.gaussian, state, log_densities);
  if (!log_densities.allFinite()) return fail("the log-density is not finite");
  return {};
}

template <class S>
Result<double> log_density(const FlowView<S>& flow, std::span<const double> sample, Arena& arena,
                           const Accuracy& accuracy, std::uint64_t seed) {
  DIFFEO_TRY(validate(accuracy));
  if (std::ssize(sample) != flow.dimension()) {
    return fail("the sample has ", sample.size(), " numbers; the flow takes ", flow.dimension());
  }
  Random random(seed);
  double result = 0;
  DIFFEO_TRY(score_chunk<S>(flow, ConstMatrixMap<double>(sample.data(), 1, flow.dimension()),
                            VectorMap<double>(&result, 1), accuracy, random, arena));
  return result;
}

#define DIFFEO_SCORE(S)                                                                            \
  template MatrixMap<S> initial_state<S>(const GaussianView&, ConstMatrixRef<double>, Arena&);     \
  template void read_log_densities<S>(const GaussianView&, ConstMatrixRef<S>, VectorRef<double>);  \
  template Result<void> score_chunk(const FlowView<S>&, ConstMatrixRef<double>, VectorRef<double>, \
                                    const Accuracy&, Random&, Arena&);                             \
  template Result<double> log_density(const FlowView<S>&, std::span<const double>, Arena&,         \
                                      const Accuracy&, std::uint64_t);
DIFFEO_SCORE(float)
DIFFEO_SCORE(double)
#undef DIFFEO_SCORE

}  // namespace diffeo::flows
