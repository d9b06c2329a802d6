// The optimisers' own work: 100 iterations on a cheap, badly scaled bowl, and a step of Adam.
#include <benchmark/benchmark.h>

#include "diffeo/optim/adam.hpp"
#include "diffeo/optim/minimize.hpp"

namespace diffeo::optim::optimisers_bench {

void bowl(benchmark::State& state, Method method) {
  const Vector<double> curvatures = Vector<double>::LinSpaced(state.range(), 1, 100).cwiseAbs2();
  const auto objective = [&](ConstVectorRef<double> x, VectorRef<double> gradient) {
    gradient = curvatures.cwiseProduct(x);
    return x.dot(gradient) / 2;
  };
  for ([[maybe_unused]] auto _ : state) {
    Vector<double> x = Vector<double>::Ones(state.range());
    state.counters["iterations_taken"] =
        minimize(objective, x, {.method = method, .max_iterations = 100})->iterations;
  }
}
BENCHMARK_CAPTURE(bowl, bfgs, Method::bfgs)->Arg(300);
BENCHMARK_CAPTURE(bowl, lbfgs, Method::lbfgs)->Arg(300)->Arg(100'000);

void adam_step(benchmark::State& state) {
  Vector<float> parameters = Vector<float>::Ones(state.range());
  const Vector<float> gradient = parameters;
  Adam<float> adam(parameters.size());
  for ([[maybe_unused]] auto _ : state) adam.step(parameters, gradient);
}
BENCHMARK(adam_step)->Arg(10'000)->Arg(10'000'000);

}  // namespace diffeo::optim::optimisers_bench
