/// @file
/// Works out from the first lines of a table of numbers how it is written.
///
/// The line above the first row of numbers is the header, if it has the same width; anything higher
/// is a title. A line that might be a damaged row counts as a row, so that it is reported rather
/// than dropped.
#pragma once

#include "table/cells.hpp"

namespace diffeo::io {

struct TableLayout {
  enum class Role : std::uint8_t { value, time, index };

  char separator = ',';
  char decimal_mark = '.';         ///< That of the first rows. Later ones are still checked.
  std::vector<std::string> names;  ///< Empty if there is no header.
  std::vector<Role> roles;         ///< One for each column.
  std::string_view body;           ///< The text from the first row on.
};

Result<TableLayout> find_layout(const TableText& text);

}  // namespace diffeo::io
