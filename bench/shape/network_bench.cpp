// The network on curves and surfaces, on one thread. bench/peers/compare_network.py and
// compare_surfaces.py read the counters.

#include <benchmark/benchmark.h>

#include "diffeo/core/elementary.hpp"
#include "diffeo/shape/network/align_smooth.hpp"
#include "diffeo/shape/network/sine_basis.hpp"
#include "diffeo/shape/network/spline.hpp"
#include "diffeo/shape/network/train.hpp"
#include "diffeo/shape/surface/align.hpp"
#include "support/paper_shapes.hpp"

namespace diffeo::shape::network_bench {

namespace paper = test::paper;

/// Ten layers with the weights size * sin(1), size * sin(2), ..., which a peer can copy.
void time_loss(benchmark::State& state, NetworkLoss loss, const std::shared_ptr<Basis>& basis,
               double size) {
  Network network(basis, 10);
  for (Index n = 0; n < network.weights.size(); ++n) {
    network.weights(n) = size * std::sin(static_cast<double>(n + 1));
  }
  Matrix<double> gradient = network.weights;
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(loss(network, gradient));
  state.counters["loss"] = loss(network, gradient);
  state.counters["gradient_norm"] = gradient.norm();
}

/// The formula of the figure of eight on whole registers, as an array library would evaluate it.
void eight_jets(ConstMatrixRef<double> at, MatrixRef<double> position, MatrixRef<double> velocity) {
  constexpr double kX = 2 * paper::pi, kY = 4 * paper::pi;
  for (Index i = 0; i < at.rows(); i += kLanes<double>) {
    const auto x = packed::sin_cos_pi(2 * load(at.data() + i));
    const auto y = packed::sin_cos_pi(4 * load(at.data() + i));
    store(&position(i, 0), x.cos);
    store(&position(i, 1), y.sin);
    store(&velocity(i, 0), -kX * x.sin);
    store(&velocity(i, 1), kY * y.cos);
    store(&velocity(i, 2), -kX * kX * x.cos);
    store(&velocity(i, 3), -kY * kY * y.sin);
  }
  position.rightCols(2) = velocity.leftCols(2);
}

void curve_loss(benchmark::State& state, const SmoothShape& b) {
  const CurveFunction a = paper::paced_eight;
  const Vector<double> times = uniform_times(1024);
  const PointCost cost =
      elastic_cost(transform_at(a.smooth(), Transform::srv, times), b, Transform::srv);
  time_loss(state, {times, cost, 1}, std::make_shared<SineBasis>(10), 0.05);
}
BENCHMARK_CAPTURE(curve_loss, samples, spline_through(CurveFunction(paper::eight).sample(1024)));
BENCHMARK_CAPTURE(curve_loss, formula, SmoothShape{2, eight_jets});
BENCHMARK_CAPTURE(curve_loss, taylor,
                  CurveFunction([](Taylor t) { return paper::eight(t); }).smooth());
BENCHMARK_CAPTURE(curve_loss, pointer, CurveFunction(paper::eight).smooth());

void curve_pair(benchmark::State& state, bool sampled) {
  const CurveFunction a = paper::paced_eight, b = paper::eight;
  const Curve points_a = a.sample(1024), points_b = b.sample(1024);
  const AlignOptions options{.method = Method::network, .init = Init::identity, .threads = 1};
  Alignment match;
  for ([[maybe_unused]] auto _ : state) {
    match =
        sampled ? *align(points_a, points_b, options) : Alignment(*align_functions(a, b, options));
  }
  state.counters["relative_loss"] = match.convergence->loss / match.convergence->initial_loss;
  state.counters["warp_error"] = paper::warp_error(match.warp.t, match.warp.s);
}
BENCHMARK_CAPTURE(curve_pair, samples, true)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(curve_pair, functions, false)->Unit(benchmark::kMillisecond);

void surface_loss(benchmark::State& state) {
  const Matrix<double> nodes = grid_nodes(32, 32);
  const Surface a = paper::warped(paper::cylinder, paper::twist), b = paper::cylinder;
  const PointCost cost =
      elastic_cost(transform_at(a.smooth(), Transform::q, nodes), b.smooth(), Transform::q);
  time_loss(state, {nodes, cost, 1}, std::make_shared<SquareBasis>(10, Boundary::paired), 0.002);
}
BENCHMARK(surface_loss);

void twisted_cylinder(benchmark::State& state, Transform transform, bool sampled) {
  const Surface a = paper::warped(paper::cylinder, paper::twist), b = paper::cylinder;
  const SurfaceGrid grid_a = a.sample(513, 513), grid_b = b.sample(513, 513);
  const SurfaceAlignOptions options{.transform = transform, .threads = 1};
  SurfaceAlignment match;
  for ([[maybe_unused]] auto _ : state) {
    match = sampled
                ? *align(*Surface::from_samples(grid_a), *Surface::from_samples(grid_b), options)
                : *align(a, b, options);
  }
  state.counters["relative_loss"] = std::pow(match.distance / match.initial_distance, 2);
  state.counters["warp_error"] = paper::warp_error(match.warp, paper::twist);
}
BENCHMARK_CAPTURE(twisted_cylinder, q_functions, Transform::q, false)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(twisted_cylinder, q_samples, Transform::q, true)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(twisted_cylinder, normal_functions, Transform::srv, false)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(twisted_cylinder, normal_samples, Transform::srv, true)
    ->Unit(benchmark::kMillisecond);

}  // namespace diffeo::shape::network_bench
