/// @file
/// The lowest layer of the table readers: text into lines, lines into cells, cells into numbers.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "diffeo/core/matrix.hpp"
#include "diffeo/core/result.hpp"

namespace diffeo::io {

/// In the order of preference. A space stands for any run of spaces and tabs.
inline constexpr std::string_view kSeparators = ";\t,| ";

/// A table's text, without its byte order mark.
struct TableText {
  static Result<TableText> from(std::string_view bytes);

  /// Takes the first line off `rest`.
  std::string_view take_line(std::string_view& rest) const;
  /// The same, but a line break inside quotes does not count: a heading may have several lines.
  std::string_view take_record(std::string_view& rest) const;
  /// The number, from 1, of the line that `place` points into.
  Index line_number(const char* place) const;

  std::string_view all;
  char newline = '\n';
};

/// Whether a line starts with #, % or //, other than with a spreadsheet's error such as #N/A.
bool is_comment(std::string_view line);

/// Whether a cell is one of the usual marks for a missing value, such as NA.
bool is_missing(std::string_view cell);

/// Splits a line as RFC 4180 does, into trimmed cells without their outer quotes. Empty cells at
/// the end are dropped, so a blank row has none. Stops once there are more than kMaxColumns.
/// Returns how many separators there were.
std::size_t split_cells(std::string_view line, char separator,
                        std::vector<std::string_view>& cells);

/// The text of a cell, in which a doubled quote stands for one.
std::string cell_text(std::string_view cell);

/// The number in a cell, whose decimal mark may be a comma.
std::optional<double> cell_number(std::string_view cell);

inline bool is_number(std::string_view cell) { return cell_number(cell).has_value(); }
/// Whether a cell belongs in a row rather than in a header.
inline bool is_datum(std::string_view cell) { return is_number(cell) || is_missing(cell); }
inline bool has_comma(std::string_view cell) { return cell.find(',') != std::string_view::npos; }

/// Whether a cell is digits alone, after an optional minus.
bool is_plain_integer(std::string_view cell);

}  // namespace diffeo::io
