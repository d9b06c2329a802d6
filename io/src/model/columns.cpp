#include "model/columns.hpp"

#include <algorithm>
#include <cmath>

namespace diffeo::io {

constexpr Index kColumnFields = 12;

void put_columns(Tensors& file, const std::string& prefix, const flows::Columns& all) {
  if (all.columns.empty()) return;
  Matrix<double> columns(all.columns.size(), kColumnFields);
  std::vector<flows::Knot> knots;
  for (Index j = 0; j < columns.rows(); ++j) {
    const flows::Column& c = all.columns[j];
    const auto number = [](auto value) { return static_cast<double>(value); };
    columns.row(j) << number(c.role), number(c.knots), number(c.categories),
        number(c.only_frequent), number(c.coarse), c.tail, c.origin, c.step, c.range.low,
        c.range.high, c.declared.low, c.declared.high;
    knots.insert(knots.end(), &all.knots[c.first_knot], &all.knots[c.first_knot] + c.knots);
  }
  Matrix<double> table(knots.size(), 3);
  for (Index k = 0; k < table.rows(); ++k)
    table.row(k) << knots[k].x, knots[k].u, knots[k].frequent ? 1 : 0;
  file.put(prefix + "columns", columns);
  file.put(prefix + "knots", table);
}

Result<flows::Columns> get_columns(const Tensors& file, const std::string& prefix, Index count) {
  if (count == 0) return flows::Columns();
  DIFFEO_ASSIGN(const Array* columns, file.get(prefix + "columns", {count, kColumnFields}));
  DIFFEO_ASSIGN(const Array* knots, file.get(prefix + "knots", {-1, 3}));
  flows::Columns all;
  Index first = 0;
  for (Index j = 0; j < count; ++j) {
    const double* c = &columns->values[j * kColumnFields];
    const auto is_count = [](double x) { return x >= 0 && x <= 1 << 28 && x == std::round(x); };
    if (!std::all_of(c, c + 5, is_count) || c[0] > 2)
      return fail("column ", j + 1, " is not valid");
    all.columns.push_back({static_cast<flows::Role>(c[0]),
                           first,
                           static_cast<Index>(c[1]),
                           c[5],
                           c[6],
                           c[7],
                           {c[8], c[9]},
                           {c[10], c[11]},
                           static_cast<Index>(c[2]),
                           c[3] != 0,
                           c[4] != 0});
    first += all.columns.back().knots;
  }
  for (std::size_t k = 0; k < knots->values.size(); k += 3)
    all.knots.push_back({knots->values[k], knots->values[k + 1], knots->values[k + 2] != 0});
  return all;
}

}  // namespace diffeo::io
