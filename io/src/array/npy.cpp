// The .npy format, as numpy.lib.format specifies it: a magic string, a version, the length of the
// header, a header such as {'descr': '<f8', 'fortran_order': False, 'shape': (100, 2), }, the data.
#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <fstream>

#include "array/binary.hpp"
#include "diffeo/io/array.hpp"
#include "diffeo/io/text.hpp"

namespace diffeo::io {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr char kNativeOrder = std::endian::native == std::endian::little ? '<' : '>';

struct NpyType {
  std::string_view code;  // The kind and the size in bytes.
  void (*decode)(const char* bytes, bool swap, std::span<double> values);
};

constexpr NpyType kNpyTypes[] = {{"f8", decode_as<double>},        {"f4", decode_as<float>},
                                 {"f2", decode_as<Float16>},       {"i8", decode_as<std::int64_t>},
                                 {"i4", decode_as<std::int32_t>},  {"i2", decode_as<std::int16_t>},
                                 {"i1", decode_as<std::int8_t>},   {"u8", decode_as<std::uint64_t>},
                                 {"u4", decode_as<std::uint32_t>}, {"u2", decode_as<std::uint16_t>},
                                 {"u1", decode_as<std::uint8_t>},  {"b1", decode_as<std::uint8_t>}};

/// The header from the value of `key` onwards.
Result<std::string_view> header_value(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) return fail("the header lacks '", key, "'");
  return trim(header.substr(colon + 1));
}

/// Reads a tuple such as "(100, 2)" or "(5,)".
Result<std::vector<Index>> parse_shape(std::string_view text) {
  const std::size_t close = text.find(')');
  if (!text.starts_with('(') || close == std::string_view::npos) {
    return fail("the header's shape is no tuple: ", excerpt(text));
  }
  std::vector<Index> shape;
  double count = 1;
  for (std::string_view rest = trim(text.substr(1, close - 1)); !rest.empty();) {
    const std::size_t comma = std::min(rest.find(','), rest.size());
    std::string_view digits = trim(rest.substr(0, comma));
    if (digits.ends_with('L')) digits.remove_suffix(1);  // As Python 2 wrote integers.
    const std::optional<double> size = parse_number(digits);
    if (!size || !(*size >= 0) || *size != std::floor(*size)) {
      return fail("the header's shape holds ", excerpt(digits), ", which is no size");
    }
    count *= std::max(*size, 1.0);
    if (count > kMaxValues)
      return fail("the array has more than the limit of ", kMaxValues, " values");
    if (std::ssize(shape) == kMaxRank) return fail("the array has more than ", kMaxRank, " axes");
    shape.push_back(static_cast<Index>(*size));
    rest = trim(rest.substr(std::min(comma + 1, rest.size())));
  }
  return shape;
}

/// Reorders values whose first index runs fastest.
std::vector<double> to_c_order(const Array& fortran) {
  std::vector<Index> strides(fortran.rank(), 1);
  for (Index axis = 1; axis < fortran.rank(); ++axis) {
    strides[axis] = strides[axis - 1] * fortran.shape[axis - 1];
  }
  std::vector<double> values(fortran.values.size());
  std::vector<Index> index(fortran.rank(), 0);
  Index source = 0;
  for (double& value : values) {
    value = fortran.values[source];
    for (Index axis = fortran.rank() - 1; axis >= 0; --axis) {  // Count up, with carries.
      source += strides[axis];
      if (++index[axis] < fortran.shape[axis]) break;
      source -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return values;
}

/// Takes the header off the front of `bytes`, which leaves the data.
Result<std::string_view> take_header(std::string_view& bytes) {
  if (!bytes.starts_with(kNpyMagic)) return fail("this is no .npy file; write it with numpy.save");
  if (bytes.size() < 12) return fail("the file ends inside its header");
  const auto byte = [&](std::size_t i) {
    return std::size_t{static_cast<unsigned char>(bytes[i])};
  };
  const std::size_t version = byte(6);
  if (version < 1 || version > 3) return fail(".npy version ", version, " is not among 1 to 3");
  const std::size_t start = version == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t i = 8; i < start; ++i) length |= byte(i) << (8 * (i - 8));
  if (length > bytes.size() - start) return fail("the file ends inside its header");
  const std::string_view header = bytes.substr(start, length);
  bytes.remove_prefix(start + length);
  return header;
}

/// All that comes before the data, in version 1.
std::string npy_header(const std::vector<Index>& shape) {
  std::string text = "{'descr': '";
  text += kNativeOrder;
  text += "f8', 'fortran_order': False, 'shape': (";
  for (const Index size : shape) text += std::to_string(size) + ", ";
  text += "), }";
  // With the 10 bytes before it and a newline, the text fills whole blocks of 64 bytes.
  text.append(63 - (10 + text.size()) % 64, ' ') += '\n';
  std::string header(kNpyMagic);
  header += {1, 0, static_cast<char>(text.size() & 255), static_cast<char>(text.size() >> 8)};
  return header + text;
}

std::string_view npy_data(const Array& array) {
  return {reinterpret_cast<const char*>(array.values.data()), array.values.size() * sizeof(double)};
}

}  // namespace

Result<Array> parse_npy(std::string_view bytes) {
  DIFFEO_ASSIGN(const std::string_view header, take_header(bytes));
  DIFFEO_ASSIGN(const std::string_view descr, header_value(header, "descr"));
  DIFFEO_ASSIGN(const std::string_view order, header_value(header, "fortran_order"));
  DIFFEO_ASSIGN(const std::string_view shape, header_value(header, "shape"));

  // A plain type is five characters: '<f8'.
  const NpyType* type = std::ranges::find_if(kNpyTypes, [&](const NpyType& known) {
    return descr.size() >= 5 && descr[0] == descr[4] && descr.substr(2, 2) == known.code;
  });
  if (type == std::end(kNpyTypes)) {
    return fail("the array's type ", excerpt(descr.substr(0, descr.find(','))),
                " is no real number; save it with astype(float)");
  }
  if (!order.starts_with("True") && !order.starts_with("False")) {
    return fail("the header's fortran_order is neither True nor False");
  }

  Array array;
  DIFFEO_ASSIGN(array.shape, parse_shape(shape));
  std::size_t count = 1;
  for (const Index size : array.shape) count *= size;
  const std::size_t needed = count * (type->code[1] - '0');
  if (bytes.size() != needed) {
    return fail("an array of ", array.shape_text(), " takes ", needed, " bytes, but the file has ",
                bytes.size(), " after its header");
  }
  array.values.resize(count);
  const bool swap = (descr[1] == '<' || descr[1] == '>') && descr[1] != kNativeOrder;
  type->decode(bytes.data(), swap, array.values);
  if (order.starts_with("True")) array.values = to_c_order(array);
  return array;
}

Result<Array> read_npy(const Path& path) {
  DIFFEO_ASSIGN(const std::string bytes, read_file(path));
  return in_file(path, parse_npy(bytes));
}

Result<std::vector<Index>> read_npy_shape(const Path& path) {
  std::string start(1 << 16, '\0');
  // A pipe could not be read again.
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  }
  std::string_view bytes = start;
  DIFFEO_ASSIGN(const std::string_view header, in_file(path, take_header(bytes)));
  DIFFEO_ASSIGN(const std::string_view shape, in_file(path, header_value(header, "shape")));
  return in_file(path, parse_shape(shape));
}

Result<void> write_npy(const Path& path, const Array& array) {
  const std::string header = npy_header(array.shape);
  const std::string_view pieces[] = {header, npy_data(array)};
  return write_file(path, pieces);
}

Result<void> write_npy(const Path& path, const Matrix<double>& matrix) {
  // A few rows at a time are put in C order, so that a huge matrix is not held twice.
  const Index block = 8 + 65536 / (matrix.cols() + 1);
  return stream_to_file(path, [&](PutBytes put) {
    bool going = put(npy_header({matrix.rows(), matrix.cols()}));
    for (Index row = 0; going && row < matrix.rows(); row += block) {
      going = put(npy_data(to_array(matrix.middleRows(row, std::min(block, matrix.rows() - row)))));
    }
  });
}

}  // namespace diffeo::io
