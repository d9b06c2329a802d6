#include "columns/values.hpp"

#include <algorithm>
#include <cmath>

namespace diffeo::flows {
namespace {

// A few slips of the pen should not refine a grid. This part of the entries may miss it.
constexpr double kOffGrid = 0.002;
constexpr Index kMaxLevels = 32;
// Fewer repeats of a value are chance, or duplicated rows.
constexpr double kLeastRepeats = 8;

double rows_in(std::span<const Value> values) {
  double rows = 0;
  for (const Value& value : values) rows += value.total;
  return rows;
}

// The order statistic at `part` of the way, of f(0), ..., f(count - 1).
double ranked(Index count, double part, FunctionRef<double(Index)> f) {
  std::vector<double> numbers(count);
  for (Index i = 0; i < count; ++i) numbers[i] = f(i);
  const auto place = numbers.begin() + static_cast<Index>(part * static_cast<double>(count));
  std::ranges::nth_element(numbers, place);
  return *place;
}

// How often a value must come to stand out, even if every row is repeated.
double least_frequent(std::span<const Value> values) {
  const double usual = ranked(std::ssize(values), 0.25, [&](Index i) { return values[i].total; });
  return std::max(kLeastRepeats, 3 * usual);
}

bool has_few_levels(std::span<const Value> values) {
  return std::ssize(values) <= kMaxLevels && rows_in(values) >= 4.0 * std::ssize(values);
}

}  // namespace

std::vector<Value> distinct_values(ConstVectorRef<double> column, Index seen) {
  std::vector<Value> values(column.size());
  for (Index i = 0; i < column.size(); ++i) values[i] = {column[i], i < seen ? 1.0 : 0.0, 1};
  std::ranges::sort(values, {}, &Value::x);
  std::size_t last = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    // Sums such as 0.1 + 0.2 miss their value by a rounding error.
    if (values[i].x - values[last].x > 1e-15 * std::abs(values[i].x)) {
      values[++last] = values[i];
    } else {
      values[last].count += values[i].count;
      values[last].total += 1;
    }
  }
  values.resize(last + 1);
  return values;
}

double spread_of(std::span<const Value> values) {
  const std::size_t quarter = (values.size() - 1) / 4;
  return values[values.size() - 1 - quarter].x - values[quarter].x;
}

void find_grid(std::span<const Value> values, Column& column) {
  const Value& mode = *std::ranges::max_element(values, {}, &Value::total);
  const Index distinct = std::ssize(values);
  const double rows = rows_in(values);
  const double range = values.back().x - values.front().x;
  const auto holds = [&](double step) {
    double room = kOffGrid * (rows - mode.total);
    for (Index i = 0; i < distinct && room >= 0; ++i) {
      const double k = (values[i].x - mode.x) / step;
      const bool on_grid = std::round(k) != 0 && std::abs(k - std::round(k)) < 2e-3;
      if (!on_grid && &values[i] != &mode) room -= values[i].total;
    }
    return room >= 0;
  };
  column.origin = mode.x;

  // Decimal steps show in a few values. Any other step needs repeats as evidence.
  const bool repeats = 2.0 * distinct <= rows;
  const double finest = std::max(1e-7 * spread_of(values), 1e-11 * std::abs(mode.x));
  for (double power = std::floor(std::log10(range));
       (repeats || distinct >= 5) && column.step == 0 && std::pow(10.0, power) > finest; --power) {
    for (const double digit : {1.0, 2.0, 2.5, 5.0}) {
      if (const double step = digit * std::pow(10.0, power); holds(step)) column.step = step;
    }
  }
  const double gap =
      ranked(distinct - 1, 0.25, [&](Index i) { return values[i + 1].x - values[i].x; });
  for (const double step : {range / std::round(range / gap), gap}) {
    if (repeats && step > std::max(1.001 * column.step, finest) && holds(step)) column.step = step;
  }
  // A frequent value has no density, so it gets a step too fine to matter to the others.
  if (column.step == 0 && (mode.total >= least_frequent(values) || has_few_levels(values)))
    column.step =
        std::max(std::pow(10.0, std::floor(std::log10(1e-4 * spread_of(values)))), finest);
}

bool find_frequent(std::span<Value> values, const Column& column) {
  if (column.step == 0) return false;
  const bool levels = column.categories > 0 || has_few_levels(values);
  const double least = least_frequent(values);
  constexpr Index kCellsBeside = 3;
  double last_cell = -kUnbounded;
  for (Index i = 0; i < std::ssize(values); ++i) {
    Value& value = values[i];
    const double cell = std::round((value.x - column.origin) / column.step);
    if (cell == last_cell || value.count < (levels ? 1 : least)) continue;
    // The mean count of the cells on its fuller side.
    double expected = 0;
    for (const Index side : {-1, 1}) {
      double sum = 0;
      for (Index k = i + side; k >= 0 && k < std::ssize(values) && !levels; k += side) {
        if (std::abs(values[k].x - value.x) > (kCellsBeside + 0.5) * column.step) break;
        sum += values[k].count;
      }
      expected = std::max(expected, sum / kCellsBeside);
    }
    if (levels || value.count > std::max(2 * expected, expected + 4 * std::sqrt(expected + 1))) {
      value.own_count = value.count - expected;
      last_cell = cell;
    }
  }
  return levels;
}

}  // namespace diffeo::flows
