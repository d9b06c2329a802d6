#include "array/binary.hpp"

#include <array>
#include <functional>
#include <numeric>

#include "array/memory.hpp"

namespace diffeo::io {
namespace {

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

/// A T at any address.
template <class T, bool kSwapped>
struct Stored {
  std::array<char, sizeof(T)> bytes;

  explicit operator double() const {
    auto native = bytes;
    if (kSwapped) std::ranges::reverse(native);
    return static_cast<double>(std::bit_cast<T>(native));
  }
};

template <class Item>
std::vector<double> decode_items(std::string_view bytes) {
  const std::span items(reinterpret_cast<const Item*>(bytes.data()), bytes.size() / sizeof(Item));
  std::vector<double> values = large_vector(items.size());
  // A vector zeroes what it grows by, so it grows by no more than the cache holds.
  for (std::size_t start = 0; start < items.size(); start = values.size()) {
    values.resize(std::min(items.size(), start + 2048));
    std::transform(items.begin() + start, items.begin() + values.size(), values.begin() + start,
                   [](Item item) { return static_cast<double>(item); });
  }
  return values;
}

template <class T>
constexpr NumberType number_type(std::string_view npy_name, std::string_view safetensors_name) {
  return {npy_name, safetensors_name, sizeof(T), [](std::string_view bytes, std::endian order) {
            return order == std::endian::native ? decode_items<Stored<T, false>>(bytes)
                                                : decode_items<Stored<T, true>>(bytes);
          }};
}

constexpr NumberType kNumberTypes[] = {
    number_type<double>("f8", "F64"),        number_type<float>("f4", "F32"),
    number_type<Float16>("f2", "F16"),       number_type<BFloat16>("", "BF16"),
    number_type<std::int64_t>("i8", "I64"),  number_type<std::int32_t>("i4", "I32"),
    number_type<std::int16_t>("i2", "I16"),  number_type<std::int8_t>("i1", "I8"),
    number_type<std::uint64_t>("u8", "U64"), number_type<std::uint32_t>("u4", "U32"),
    number_type<std::uint16_t>("u2", "U16"), number_type<std::uint8_t>("u1", "U8"),
    number_type<std::uint8_t>("b1", "BOOL")};

}  // namespace

std::span<const NumberType> number_types() { return kNumberTypes; }

std::uint64_t little_endian_number(std::string_view bytes) {
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    number |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  }
  return number;
}

Index value_count(std::span<const Index> shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

Result<std::vector<Index>> checked_shape(std::span<const double> sizes) {
  if (std::ssize(sizes) > kMaxRank) {
    return fail("the array has more than the limit of ", kMaxRank, " axes");
  }
  double room = 1;  // An empty array has to respect the limit too.
  for (const double size : sizes) room *= std::max(size, 1.0);
  if (room > kMaxValues) {
    return fail("the array has more than the limit of ", kMaxValues, " values");
  }
  return std::vector<Index>(sizes.begin(), sizes.end());
}

}  // namespace diffeo::io
