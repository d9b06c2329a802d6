/// @file
/// The JSON inside models and shards, read without trusting it.
///
///     DIFFEO_ASSIGN(const Json description, parse_json(text));
///     JsonFields fields{description};
///     const Shape shape{fields.get<Index>("rows"), fields.get<Index>("cols")};
///     DIFFEO_TRY(fields.result);
#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "diffeo/core/matrix.hpp"
#include "diffeo/core/result.hpp"

namespace diffeo::io {

using Json = nlohmann::json;

inline constexpr int kMaxJsonDepth = 16;
/// Counted by their commas and opening brackets. Each takes up to 100 bytes in memory.
inline constexpr Index kMaxJsonItems = Index{1} << 22;

/// Whether the text is within these limits.
Result<void> check_json_size(std::string_view text);
Result<Json> parse_json(std::string_view text);
/// Bytes that are not UTF-8 become U+FFFD.
std::string format_json(const Json& json);

/// Whether a value converts to T exactly. An integer must also be small, so that sums and products
/// of two do not overflow; an Index is a size, and not negative.
template <class T>
bool json_holds(const Json& value) {
  if constexpr (std::same_as<T, bool>) {
    return value.is_boolean();
  } else if constexpr (std::same_as<T, std::uint64_t>) {
    return value.is_number_unsigned();
  } else if constexpr (std::integral<T>) {
    return (std::same_as<T, Index> ? value.is_number_unsigned() : value.is_number_integer()) &&
           std::abs(value.get<double>()) <= 1 << 28;
  } else if constexpr (std::same_as<T, double>) {
    return value.is_number();
  } else if constexpr (std::same_as<T, std::string>) {
    return value.is_string();
  } else {
    return value.is_array() && std::ranges::all_of(value, json_holds<typename T::value_type>);
  }
}

/// The fields of a JSON object. After reading them, `result` names the first that was bad.
struct JsonFields {
  template <class T>
  T get(const char* name) {
    if (object.contains(name) && json_holds<T>(object[name])) return object[name].get<T>();
    refuse(name);
    return {};
  }

  /// A list of anything.
  std::span<const Json> list(const char* name) {
    if (object.contains(name) && object[name].is_array()) {
      return object[name].get_ref<const Json::array_t&>();
    }
    refuse(name);
    return {};
  }

  /// The enumerator, up to `last`, whose name_of is the field's text.
  template <class Enum>
  Enum word(const char* name, Enum last) {
    const auto text = get<std::string>(name);
    for (int i = 0; i <= static_cast<int>(last); ++i) {
      if (text == name_of(static_cast<Enum>(i))) return static_cast<Enum>(i);
    }
    refuse(name);
    return last;
  }

  /// Notes that a field is bad.
  void refuse(const char* name);

  const Json& object;
  Result<void> result;
};

}  // namespace diffeo::io
