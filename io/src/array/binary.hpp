/// @file
/// Raw numbers of any type and byte order as doubles, for the binary formats.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

#include "diffeo/core/matrix.hpp"

namespace diffeo::io {

template <class T>
void decode_as(const char* bytes, bool swap, std::span<double> values) {
  for (double& value : values) {
    std::array<char, sizeof(T)> item;
    std::memcpy(item.data(), bytes, sizeof(T));
    if (swap) std::ranges::reverse(item);
    value = static_cast<double>(std::bit_cast<T>(item));
    bytes += sizeof(T);
  }
}

struct Float16 {
  std::uint16_t bits;
  explicit operator double() const {
    return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(bits));
  }
};

/// The upper half of a float.
struct BFloat16 {
  std::uint16_t bits;
  explicit operator double() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

}  // namespace diffeo::io
