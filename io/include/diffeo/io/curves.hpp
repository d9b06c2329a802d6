/// @file
/// Curves and functions in tables and arrays.
///
///     DIFFEO_ASSIGN(const shape::Curve outline, read_curve("outline.csv"));
///     DIFFEO_ASSIGN(const Curves children, read_curves(paths, {.each_column = true}));
#pragma once

#include "diffeo/io/file.hpp"
#include "diffeo/shape/curve/curve.hpp"

namespace diffeo::io {

/// The header of a curve's table.
struct CurveColumns {
  std::vector<std::string> coordinates;  ///< None for x, y, z.
  std::string time = "t";
};

struct Curves {
  std::vector<shape::Curve> curves;
  std::vector<std::string> names;  ///< "a.csv", "outlines.npy[7]", or the name of a column.
  CurveColumns columns;            ///< Those of the first file.
};

struct ReadCurvesOptions {
  bool each_column = false;  ///< Each column but the time is a function of its own.
  int threads = 0;
};

/// A table, or an array of points x d, that `shape::validate` accepts.
Result<shape::Curve> read_curve(const Path& path);

/// Curves of one dimension. An array of count x points x d holds several. So does one of
/// count x points if it is the only file: a function in each row. Tables with the same headings in
/// another order are put in the order of the first.
Result<Curves> read_curves(std::span<const Path> paths, const ReadCurvesOptions& options = {});

/// As `write_table`, with a time column if the curve has times.
Result<void> write_curve(const Path& path, const shape::Curve& curve,
                         const CurveColumns& columns = {});

/// Curves of one size. An array is count x points x d. In a table, functions at the same times
/// are a column each; other curves follow one another, with their names in the column `label`.
Result<void> write_curves(const Path& path, const Curves& set, std::string_view label);

}  // namespace diffeo::io
