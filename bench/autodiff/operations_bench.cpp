// The value and gradient of sum(f(x)) for each operation f, on a positive 256 x 256 matrix.
#include <benchmark/benchmark.h>

#include <string>

#include "diffeo/autodiff/operations.hpp"
#include "diffeo/core/random.hpp"

namespace diffeo::autodiff::operations_bench {

template <class S>
void time_operation(benchmark::State& state, Var<S> (*operation)(Var<S>)) {
  constexpr Index side = 256;
  const Vector<S> x = Random(0).normal<S>(side * side, 1).cwiseAbs().array() + S(0.1);
  Vector<S> gradient(x.size());
  Tape<S> tape;
  const auto loss = [&](Var<S> flat) { return sum(operation(reshape(flat, side, side))); };
  for ([[maybe_unused]] auto _ : state) tape.value_and_gradient(loss, x, gradient);
}

template <class S>
bool add_operations(const std::string& precision) {
  using X = Var<S>;
  const auto add = [&](const char* name, X (*operation)(X)) {
    benchmark::RegisterBenchmark((precision + '/' + name).c_str(), time_operation<S>, operation);
  };
  add("exp", exp<S>);
  add("log", log<S>);
  add("log1p", log1p<S>);
  add("sqrt", sqrt<S>);
  add("pow", [](X x) { return pow(x, S(1.7)); });
  add("cube", [](X x) { return pow(x, 3); });
  add("sin", sin<S>);
  add("tanh", tanh<S>);
  add("sigmoid", sigmoid<S>);
  add("softplus", softplus<S>);
  add("abs", abs<S>);
  add("relu", relu<X>);
  add("add_column", [](X x) { return x + slice_columns(x, 0, 1); });
  add("divide_by_row", [](X x) { return x / slice_rows(x, 0, 1); });
  add("times_transpose", [](X x) { return x * transpose(x); });
  add("matmul", [](X x) { return matmul(x, x); });
  add("sum_rows", [](X x) { return square(sum(x, Per::row)); });
  add("max_columns", [](X x) { return max(x, Per::column); });
  add("max_rows", [](X x) { return max(x, Per::row); });
  add("log_sum_exp", [](X x) { return log_sum_exp(x, Per::column); });
  return true;
}

[[maybe_unused]] const bool kAdded =
    add_operations<float>("float") && add_operations<double>("double");

}  // namespace diffeo::autodiff::operations_bench
