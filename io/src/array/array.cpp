#include "diffeo/io/array.hpp"

#include "array/binary.hpp"
#include "array/memory.hpp"

namespace diffeo::io {
namespace {

Matrix<double> flattened(const double* values, std::span<const Index> shape) {
  if (shape.empty()) return Matrix<double>::Constant(1, 1, *values);
  return matrix_of_rows(values, shape[0], value_count(shape.subspan(1)));
}

void append_rows(std::vector<double>& values, ConstMatrixRef<double> matrix) {
  const std::size_t start = values.size();
  values.resize(start + matrix.size());
  MatrixMap<double> by_rows(values.data() + start, matrix.cols(), matrix.rows());
  copy_in_tiles(by_rows, matrix.transpose());
}

}  // namespace

Matrix<double> Array::matrix() const { return flattened(values.data(), shape); }

Matrix<double> Array::slice(Index i) const {
  assert(rank() >= 2 && i >= 0 && i < shape[0]);
  const std::span<const Index> inner = std::span(shape).subspan(1);
  return flattened(values.data() + i * value_count(inner), inner);
}

std::string Array::shape_text() const {
  std::string text;
  for (const Index size : shape) text += (text.empty() ? "" : " x ") + std::to_string(size);
  return text.empty() ? "a single number" : text;
}

Array to_array(ConstMatrixRef<double> matrix, std::vector<Index> shape) {
  if (shape.empty()) shape = {matrix.rows(), matrix.cols()};
  assert(value_count(shape) == matrix.size());
  Array array{std::move(shape), large_vector(matrix.size())};
  append_rows(array.values, matrix);
  return array;
}

Array stack(std::span<const Matrix<double>> matrices) {
  if (matrices.empty()) return {.shape = {0, 0, 0}};
  Array array{.shape = {std::ssize(matrices), matrices[0].rows(), matrices[0].cols()}};
  array.values = large_vector(value_count(array.shape));
  for (const Matrix<double>& matrix : matrices) {
    assert(matrix.rows() == array.shape[1] && matrix.cols() == array.shape[2]);
    append_rows(array.values, matrix);
  }
  return array;
}

}  // namespace diffeo::io
