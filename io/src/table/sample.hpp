/// @file
/// The first lines of a table of numbers, by which its form is judged.
#pragma once

#include <span>
#include <utility>

#include "table/cells.hpp"

namespace diffeo::io {

using Cells = std::vector<std::string_view>;

struct SampleLine {
  std::string_view text;
  Cells cells;
  std::string_view comment;  ///< The comment just above, which is where NumPy puts a header.
};
using Sample = std::vector<SampleLine>;

/// The separator that makes the most lines rows of numbers, and the sample as it splits it.
std::pair<char, Sample> find_separator(TableText text);

/// Whether a line has several cells, and numbers in all but the first, which may be an index.
bool has_numbers(const SampleLine& line);

/// Whether a column holds whole numbers that rise from row to row, by at most `largest_step`.
bool counts_rows(std::span<const SampleLine> rows, std::size_t column, double largest_step = 1);

/// How many of the rows have a whole number, without a decimal mark, in a column.
std::size_t integers_in_column(std::span<const SampleLine> rows, std::size_t column);

}  // namespace diffeo::io
