#include "diffeo/flows/likelihood.hpp"

#include "chunk.hpp"
#include "diffeo/core/parallel.hpp"
#include "diffeo/flows/density.hpp"
#include "gradients/record.hpp"
#include "layers/continuous.hpp"

namespace diffeo::flows {
namespace {

// The chunks are dealt into at most so many shares, each with a gradient of its own.
constexpr Index kMaxShares = 16;

template <class S>
Result<Var<S>> record_layers(const FlowView<S>& flow, Var<S> parameters, Var<S> state,
                             const Accuracy& accuracy, Random& random,
                             ode::Integrator<S>& integrator) {
  Index offset = 0;
  for (const Layer& layer : flow.layers) {
    const Var<S> own = state.tape().view(parameters, offset, parameter_count(layer, flow.shape), 1);
    offset += own.size();
    const LogDeterminant method = method_for(layer, flow.shape, accuracy, true);
    if (layer.kind == Kind::affine) {
      state = record_affine(own, state);
    } else if (layer.kind == Kind::residual) {
      state = record_residual({layer, flow.shape}, own, state, method, accuracy.terms, random);
    } else {
      DIFFEO_ASSIGN(state,
                    record_continuous({layer, flow.shape}, own, state, method, random, integrator));
    }
  }
  return state;
}

}  // namespace

template <class S>
Likelihood<S>::Likelihood(const Accuracy& accuracy, int threads, ode::Gradient ode_gradient)
    : accuracy_(accuracy), threads_(threads), ode_gradient_(ode_gradient) {}

/// Differentiates the loss: into gradients_ or, if it is given, into `sample_bar` instead.
template <class S>
Result<void> Likelihood<S>::sweep(const FlowView<S>& flow, ConstMatrixRef<double> samples,
                                  ConstVectorRef<double> weights, std::uint64_t seed,
                                  Matrix<double>* sample_bar) {
  const Index d = flow.dimension();
  DIFFEO_TRY(validate(accuracy_));
  DIFFEO_TRY(validate_samples(samples, d));
  if (weights.size() != samples.rows()) {
    return fail("there are ", weights.size(), " weights for ", samples.rows(), " samples");
  }
  while (std::ssize(workers_) < worker_count(threads_)) {
    workers_.push_back(
        std::make_unique<Worker>(solver_options(accuracy_.tolerance), ode_gradient_));
  }
  const Index size = chunk_size(flow.layers, flow.shape);
  const Index shares = std::min((samples.rows() + size - 1) / size, kMaxShares);
  const Index count = std::ssize(flow.parameters);
  gradients_.setZero(sample_bar != nullptr ? 0 : count, shares);
  log_densities_.resize(samples.rows());

  const auto sweep_chunk = [&](Index first, Index share, Worker& worker) -> Result<void> {
    const Index rows = std::min(size, samples.rows() - first);
    autodiff::Tape<S>& tape = worker.tape;
    tape.reset();
    const Var<S> parameters = sample_bar != nullptr
                                  ? tape.borrow(ConstVectorMap<S>(flow.parameters.data(), count))
                                  : tape.parameters(flow.parameters, {gradients_.col(share).data(),
                                                                      flow.parameters.size()});
    const Var<S> start = tape.variable(
        initial_state<S>(flow.gaussian, samples.middleRows(first, rows), tape.arena()));
    Random random(seed, first);
    DIFFEO_ASSIGN(const Var<S> end,
                  record_layers(flow, parameters, start, accuracy_, random, worker.integrator));
    read_log_densities<S>(flow.gaussian, end.value(), log_densities_.segment(first, rows));

    // -log p = |z|^2 / 2 - log det + a constant.
    MatrixMap<S> end_bar = tape.arena().template matrix<S>(d + 1, rows);
    end_bar = end.value();
    end_bar.row(d).setConstant(-1);
    for (Index j = 0; j < rows; ++j) end_bar.col(j) *= static_cast<S>(weights[first + j]);
    tape.backward(end, end_bar);
    if (sample_bar != nullptr) {
      sample_bar->middleRows(first, rows) =
          start.adjoint().topRows(d).transpose().template cast<double>();
    }
    return {};
  };
  std::array<Result<void>, kMaxShares> results;
  parallel_for(shares, threads_, [&](Index share, int worker) {
    for (Index first = share * size; first < samples.rows() && results[share];
         first += shares * size) {
      results[share] = sweep_chunk(first, share, *workers_[worker]);
    }
  });
  for (const Result<void>& result : results) DIFFEO_TRY(result);
  return {};
}

template <class S>
Result<double> Likelihood<S>::loss(const FlowView<S>& flow, ConstMatrixRef<double> samples,
                                   ConstVectorRef<double> weights, VectorRef<S> gradient,
                                   std::uint64_t seed) {
  assert(gradient.size() == std::ssize(flow.parameters));
  DIFFEO_TRY(sweep(flow, samples, weights, seed, nullptr));
  gradient.setZero();
  for (Index share = 0; share < gradients_.cols(); ++share) gradient += gradients_.col(share);
  return -weights.dot(log_densities_);
}

template <class S>
Result<Matrix<double>> Likelihood<S>::sample_gradients(const FlowView<S>& flow,
                                                       ConstMatrixRef<double> samples,
                                                       std::uint64_t seed) {
  Matrix<double> gradients(samples.rows(), samples.cols());
  DIFFEO_TRY(sweep(flow, samples, Vector<double>::Constant(samples.rows(), -1), seed, &gradients));
  flow.gaussian.pull_back(gradients);
  return gradients;
}

template class Likelihood<float>;
template class Likelihood<double>;

}  // namespace diffeo::flows
