#include "table/headings.hpp"

#include <algorithm>
#include <cmath>

#include "diffeo/io/text.hpp"

namespace diffeo::io {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> known) {
  const std::string_view without_unit = trim(name.substr(0, name.find_first_of("([")));
  return std::ranges::count(known, lower_case(without_unit)) > 0;
}

/// Whether a name says "index" if its column holds rising whole numbers.
bool is_counter_name(std::string_view name) {
  return is_one_of(name, {"#", "no.", "nr", "row", "frame", "point", "sample", "step"});
}

}  // namespace

bool is_time_name(std::string_view name) {
  if (is_one_of(name, {"t", "time", "timestamp"})) return true;
  // A unit without brackets, as in time_ms. T_s may be a temperature, so t alone takes only t/s.
  std::string letters = lower_case(name);
  if (letters.starts_with("t/")) letters.replace(0, 1, "time");
  std::erase_if(letters, [](char c) { return c == '_' || c == '.' || c == '/' || c == ' '; });
  for (const std::string_view word : {"timestamp", "time"}) {
    if (!letters.starts_with(word)) continue;
    return is_one_of(std::string_view(letters).substr(word.size()),
                     {"s", "sec", "secs", "seconds", "ms", "us", "ns", "min", "h"});
  }
  return false;
}

bool is_index_name(std::string_view name) {
  return name.starts_with("Unnamed: 0") || is_one_of(name, {"index", "level_0", "...1"});
}

bool is_index_column(const Cells& header, std::size_t j, std::span<const SampleLine> rows) {
  if (is_index_name(header[j])) return true;
  if (header.size() == 1) return false;
  if (is_one_of(header[j], {"id", "idx"})) {  // Rows may have been sorted or shuffled.
    return integers_in_column(rows, j) == rows.size();
  }
  const auto is_column = [&](std::size_t k) {
    return k < header.size() && is_one_of(header[k], {"col", "column"});
  };
  if (is_one_of(header[j], {"row"}) && (is_column(j + 1) || is_column(j - 1)))
    return false;  // A pixel.
  if (is_counter_name(header[j])) return counts_rows(rows, j, HUGE_VAL);
  // It takes more to drop a name that may be that of a quantity.
  const bool before_the_data = (header[0] == "X" && header[1] == "V1") ||
                               (header.size() > 2 && is_one_of(header[1], {"x"}) &&
                                is_one_of(header[2], {"y"}) && !is_one_of(header[0], {"z"}));
  return j == 0 && !is_time_name(header[0]) &&
         (is_one_of(header[0], {"i", "n", "no"}) || before_the_data) && counts_rows(rows, 0);
}

}  // namespace diffeo::io
