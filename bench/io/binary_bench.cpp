// An array of 160 MB, and a grey image of 2,048 x 2,048 pixels, through real files.
#include <benchmark/benchmark.h>

#include <cmath>

#include "diffeo/io/array.hpp"
#include "diffeo/io/image.hpp"
#include "support/scratch.hpp"

namespace diffeo::io::binary_bench {

void npy_read(benchmark::State& state) {
  const test::Scratch folder;
  const Path path = folder / "array.npy";
  if (!write_npy(path, Matrix<double>::Ones(100'000, 200))) state.SkipWithError("cannot write");
  for ([[maybe_unused]] auto _ : state) {
    if (!read_npy(path)) state.SkipWithError("cannot read the array");
  }
}
BENCHMARK(npy_read)->Unit(benchmark::kMillisecond);

void png(benchmark::State& state, bool reading) {
  const Matrix<double> ripples = Matrix<double>::NullaryExpr(
      2048, 2048, [](Index i, Index j) { return 0.5 + 0.5 * std::sin(1e-4 * i * j); });
  const test::Scratch folder;
  const Path path = folder / "image.png";
  if (!write_image(path, ripples)) state.SkipWithError("cannot write");
  for ([[maybe_unused]] auto _ : state) {
    if (!reading) std::filesystem::remove(path);
    const bool done = reading ? bool{read_image(path)} : bool{write_image(path, ripples)};
    if (!done) state.SkipWithError("cannot read or write the image");
  }
}
BENCHMARK_CAPTURE(png, read, true)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(png, write, false)->Unit(benchmark::kMillisecond);

}  // namespace diffeo::io::binary_bench
