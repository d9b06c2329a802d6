// A million rows of four normal numbers, through real files, on one thread.
#include <benchmark/benchmark.h>

#include <algorithm>

#include "diffeo/core/random.hpp"
#include "diffeo/io/plot.hpp"
#include "diffeo/io/table.hpp"
#include "support/scratch.hpp"

namespace diffeo::io::table_bench {

constexpr Index kRows = 1'000'000;

/// With `decimals` digits after the point, or all of them for 0.
Table normal_table(std::int64_t decimals) {
  Table table{.values = Random(0).normal<double>(kRows, 4)};
  const double scale = std::pow(10.0, decimals);
  if (decimals > 0) table.values = (table.values * scale).array().round() / scale;
  return table;
}

void time_reading(benchmark::State& state, const std::string& text) {
  const test::Scratch folder;
  const Path path = folder.write("table.csv", text);
  for ([[maybe_unused]] auto _ : state) {
    if (!read_table(path, 1)) state.SkipWithError("cannot read the table");
  }
}

void table_read(benchmark::State& state) {
  time_reading(state, format_table(normal_table(state.range(0))));
}
BENCHMARK(table_read)->Arg(0)->Arg(4)->Unit(benchmark::kMillisecond);

void decimal_commas_read(benchmark::State& state) {
  std::string text = format_table(normal_table(4), ';');
  std::ranges::replace(text, '.', ',');
  time_reading(state, text);
}
BENCHMARK(decimal_commas_read)->Unit(benchmark::kMillisecond);

void table_write(benchmark::State& state) {
  const test::Scratch folder;
  const Table table = normal_table(state.range(0));
  for ([[maybe_unused]] auto _ : state) {
    if (!write_table(folder / "table.csv", table, 1)) state.SkipWithError("cannot write the table");
    std::filesystem::remove(folder / "table.csv");
  }
}
BENCHMARK(table_write)->Arg(0)->Unit(benchmark::kMillisecond);

void plot_line(benchmark::State& state) {
  Figure figure;
  figure.add().line(Vector<double>::LinSpaced(kRows, 0, 1), Random(0).normal<double>(kRows, 1));
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(figure.svg());
}
BENCHMARK(plot_line)->Unit(benchmark::kMillisecond);

}  // namespace diffeo::io::table_bench
