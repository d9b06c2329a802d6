#include "diffeo/io/curves.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "diffeo/core/parallel.hpp"
#include "diffeo/io/array.hpp"
#include "diffeo/io/table.hpp"
#include "diffeo/io/text.hpp"

namespace diffeo::io {
namespace {

std::string indexed_name(const Path& path, Index i) {
  return path.string() + '[' + std::to_string(i) + ']';
}

Curves curves_of_table(const Path& path, Table table, bool each_column, bool only_file) {
  Curves set{.columns = {.time = table.time_name}};
  if (!each_column) {
    set.curves.emplace_back(std::move(table.values), std::move(table.times));
    set.names.push_back(path.string());
    set.columns.coordinates = std::move(table.names);
    return set;
  }
  set.columns.coordinates = {"value"};
  for (Index j = 0; j < table.values.cols(); ++j) {
    set.curves.emplace_back(table.values.col(j), table.times);
    if (table.names.empty()) {
      set.names.push_back(indexed_name(path, j));
    } else {
      set.names.push_back(only_file ? table.names[j] : path.string() + ':' + table.names[j]);
    }
  }
  return set;
}

Result<Curves> curves_of_file(const Path& path, const ReadCurvesOptions& options, bool only_file) {
  if (extension(path) != ".npy") {
    DIFFEO_ASSIGN(Table table, read_table(path, options.threads));
    return curves_of_table(path, std::move(table), options.each_column, only_file);
  }
  DIFFEO_ASSIGN(const Array array, read_npy(path));
  if (array.rank() < 1 || array.rank() > (options.each_column ? 2 : 3) || array.values.empty()) {
    return fail(path.string(), ": the array is ", array.shape_text(), "; it must be ",
                options.each_column ? "points x functions" : "points x d, or count x points x d");
  }
  if (array.rank() < 3 && (!only_file || options.each_column || array.rank() == 1)) {
    return curves_of_table(path, {.values = array.matrix()}, options.each_column, only_file);
  }
  Curves set;
  for (Index i = 0; i < array.shape[0]; ++i) {
    set.curves.emplace_back(array.slice(i), Vector<double>());
    set.names.push_back(indexed_name(path, i));
    if (set.curves.back().size() < 2) break;  // It will be refused, and there may be millions.
  }
  return set;
}

/// Puts the coordinates in the order of `wanted`, if they are the same ones: y,x becomes x,y.
void match_columns(Curves& set, const std::vector<std::string>& wanted) {
  const std::vector<std::string>& given = set.columns.coordinates;
  if (given == wanted || given.size() != wanted.size()) return;
  std::map<std::string, Index> places;
  for (Index j = 0; j < std::ssize(given); ++j) places[lower_case(given[j])] = j;
  Matrix<double>& points = set.curves[0].points;
  Matrix<double> ordered(points.rows(), points.cols());
  for (Index j = 0; j < std::ssize(wanted); ++j) {
    const auto place = places.extract(lower_case(wanted[j]));
    if (place.empty()) return;
    ordered.col(j) = points.col(place.mapped());
  }
  points = std::move(ordered);
}

Table stacked_table(const Curves& set, std::string_view label) {
  const shape::Curve& first = set.curves[0];
  const Index rows = std::ssize(set.curves) * first.size();
  Table table{.names = set.columns.coordinates,
              .values = Matrix<double>(rows, first.dimension()),
              .times = Vector<double>(first.times.size() > 0 ? rows : 0),
              .time_name = set.columns.time,
              .label_name = std::string(label)};
  for (Index k = 0; k < std::ssize(set.curves); ++k) {
    table.values.middleRows(k * first.size(), first.size()) = set.curves[k].points;
    table.times.segment(k * first.times.size(), first.times.size()) = set.curves[k].times;
    table.labels.insert(table.labels.end(), first.size(), set.names[k]);
  }
  return table;
}

}  // namespace

Result<shape::Curve> read_curve(const Path& path) {
  DIFFEO_ASSIGN(Curves set, curves_of_file(path, {}, false));
  if (set.curves.size() > 1) return fail(path.string(), ": the array holds several curves");
  DIFFEO_TRY(shape::validate(set.curves[0], set.names[0]));
  return std::move(set.curves[0]);
}

Result<Curves> read_curves(std::span<const Path> paths, const ReadCurvesOptions& options) {
  std::vector<std::optional<Result<Curves>>> files(paths.size());
  // Threads take longer to start than a few small files to read, and a large one has its own.
  const int threads = paths.size() > 16 ? options.threads : 1;
  parallel_for(std::ssize(paths), threads, [&](Index i, int) {
    files[i] = curves_of_file(paths[i], options, paths.size() == 1);
  });
  Curves all;
  for (std::optional<Result<Curves>>& file : files) {
    DIFFEO_ASSIGN(Curves set, *std::move(file));
    if (all.curves.empty()) all.columns = set.columns;
    match_columns(set, all.columns.coordinates);
    for (std::size_t k = 0; k < set.curves.size(); ++k) {
      DIFFEO_TRY(shape::validate(set.curves[k], set.names[k]));
      all.curves.push_back(std::move(set.curves[k]));
      all.names.push_back(std::move(set.names[k]));
      if (all.curves.back().dimension() != all.curves[0].dimension()) {
        return fail(all.names.back(), ": its points have dimension ", all.curves.back().dimension(),
                    ", but those of ", all.names[0], " have ", all.curves[0].dimension());
      }
    }
  }
  return all;
}

Result<void> write_curve(const Path& path, const shape::Curve& curve, const CurveColumns& columns) {
  return write_table(path, {columns.coordinates, curve.points, curve.times, columns.time});
}

Result<void> write_curves(const Path& path, const Curves& set, std::string_view label) {
  assert(!set.curves.empty() && set.names.size() == set.curves.size());
  if (extension(path) == ".npy") {
    std::vector<Matrix<double>> points;
    points.reserve(set.curves.size());
    for (const shape::Curve& curve : set.curves) points.push_back(curve.points);
    return write_npy(path, stack(points));
  }
  const shape::Curve& first = set.curves[0];
  const bool side_by_side =
      first.dimension() == 1 && std::ranges::all_of(set.curves, [&](const auto& curve) {
        return curve.times == first.times;
      });
  if (!side_by_side) return write_table(path, stacked_table(set, label));
  Table table{set.names, Matrix<double>(first.size(), set.curves.size()), first.times,
              set.columns.time};
  for (Index k = 0; k < table.values.cols(); ++k) {
    table.values.col(k) = set.curves[k].points;
    // A header of numbers would pass for a row.
    if (parse_number(table.names[k])) table.names[k] = std::string(label) + '_' + table.names[k];
  }
  return write_table(path, table);
}

}  // namespace diffeo::io
