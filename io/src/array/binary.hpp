/// @file
/// What .npy and safetensors share: raw numbers of any type and byte order, and limits on a shape.
#pragma once

#include <bit>
#include <string_view>

#include "diffeo/io/array.hpp"

namespace diffeo::io {

struct NumberType {
  std::string_view npy_name;
  std::string_view safetensors_name;
  std::size_t bytes;
  std::vector<double> (*decode)(std::string_view bytes, std::endian order);
};

std::span<const NumberType> number_types();

/// The number in up to 8 bytes, the least significant first.
std::uint64_t little_endian_number(std::string_view bytes);

/// The product of the sizes.
Index value_count(std::span<const Index> shape);

/// The shape that a file claims, if it is within the limits. Sizes are whole and not negative.
Result<std::vector<Index>> checked_shape(std::span<const double> sizes);

}  // namespace diffeo::io
