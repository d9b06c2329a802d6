#include "table/layout.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "diffeo/io/table.hpp"
#include "diffeo/io/text.hpp"
#include "table/headings.hpp"

namespace diffeo::io {
namespace {

/// Whether the cells are 0, 1, 2, ...: the names that pandas gives to unnamed columns.
bool are_column_numbers(std::span<const std::string_view> cells) {
  for (std::size_t j = 0; j < cells.size(); ++j) {
    if (cells[j] != std::to_string(j)) return false;
  }
  return true;
}

bool is_header(const Cells& cells) {
  if (is_time_name(cells[0]) || is_index_name(cells[0])) return true;
  if (cells.size() == 1 && cells[0].empty()) return false;
  return std::ranges::none_of(cells, is_datum) ||
         (cells[0].empty() && are_column_numbers(std::span(cells).subspan(1)));
}

/// The first line of the sample that is a row of the table, or else the sample's size.
std::size_t find_first_row(const Sample& sample) {
  const auto is_row = [&](std::size_t i) {
    const Cells& cells = sample[i].cells;
    if (std::ranges::all_of(cells, is_number)) return true;
    const bool indexed = i > 0 && sample[i - 1].cells.size() == cells.size() &&
                         (sample[i - 1].cells[0].empty() || is_index_name(sample[i - 1].cells[0]));
    return indexed && has_numbers(sample[i]);
  };
  std::size_t first = 0;
  while (first < sample.size() && !is_row(first)) ++first;
  // Damaged rows just above belong to the table too.
  const auto fits = [&](std::size_t i) {
    return first == sample.size() || sample[i].cells.size() == sample[first].cells.size();
  };
  for (; first > 0; --first) {
    const Cells& above = sample[first - 1].cells;
    if (fits(first - 1)) {
      if (is_header(above)) break;
    } else {
      const bool starts_with_words = !above[0].empty() && !is_datum(above[0]);
      const bool under_header = first > 1 && fits(first - 2);
      if ((starts_with_words || is_header(above)) && !under_header) break;
    }
  }
  return first;
}

/// The names in a comment such as "# t x y", if there is one for each column.
Cells commented_header(std::string_view comment, char separator, std::size_t width) {
  Cells cells;
  if (comment.starts_with('#') && comment.find(separator) == 1 && separator != ' ') {
    split_cells(comment, separator, cells);  // The first column is called #.
    if (cells.size() == width) return cells;
  }
  comment.remove_prefix(std::min(comment.find_first_not_of("#%/"), comment.size()));
  for (const char candidate : {separator, ',', ' '}) {
    split_cells(comment, candidate, cells);
    if (cells.size() == width && std::ranges::none_of(cells, is_datum)) return cells;
  }
  return {};
}

/// How many of the first `width` columns have a whole number in just `count` of the rows.
std::size_t columns_with_integers(std::span<const SampleLine> rows, std::size_t width,
                                  std::size_t count) {
  std::size_t columns = 0;
  for (std::size_t j = 0; j < width; ++j) columns += integers_in_column(rows, j) == count;
  return columns;
}

/// Whether the first of the rows is a header after all, although it holds numbers.
bool starts_with_numeric_header(std::span<const SampleLine> rows, char separator) {
  if (rows.size() < 2) return false;
  const Cells& top = rows[0].cells;
  const std::span<const SampleLine> below = rows.subspan(1);
  const auto quotes = [](const SampleLine& row) { return std::ranges::count(row.text, '"'); };
  const bool same_width = top.size() == below[0].cells.size();
  if (same_width && quotes(rows[0]) == 2 * std::ssize(top) && std::ranges::none_of(below, quotes) &&
      std::ranges::none_of(top, has_comma)) {
    return true;  // Only text is in quotes.
  }
  if (below.size() < 2) return false;
  // pandas counts the rows from 0, and R from 1 in quotes.
  const bool indexed = counts_rows(below, 0) && (below[0].cells[0] == "0" || quotes(below[0]) > 0);
  if (!same_width) {
    return separator == ' ' && indexed && top.size() + 1 == below[0].cells.size() &&
           are_column_numbers(top);
  }
  if (top[0].empty()) return indexed;
  // A curve may well start at (0, 1) or (0, 1, 2), but not by chance at (0, 1, 2, 3).
  return top.size() > 3 && are_column_numbers(top) &&
         columns_with_integers(below, top.size(), 0) == top.size();
}

/// The column names, or none.
Result<Cells> find_header(const TableText& text, const Sample& sample, std::size_t first,
                          char separator) {
  const std::span<const SampleLine> rows = std::span(sample).subspan(first);
  const std::size_t width = rows[0].cells.size();
  if (first == 0 ||
      !(is_header(sample[first - 1].cells) ||
        starts_with_numeric_header(std::span(sample).subspan(first - 1), separator))) {
    return commented_header(rows[0].comment, separator, width);
  }
  Cells header = sample[first - 1].cells;
  const bool has_time = std::ranges::any_of(header, is_time_name);
  if (header.size() == width) {
    // Of two full lines, the lower may hold the units.
    const Cells& higher = sample[first < 2 ? 0 : first - 2].cells;
    const bool higher_names =
        higher.size() == width && is_header(higher) && !has_time &&
        (std::ranges::any_of(higher, is_time_name) || is_index_name(higher[0]));
    return higher_names ? higher : header;
  }
  const bool may_be_indexed =
      header.size() > 1 || header[0] == "0" || rows[0].text.starts_with('"');
  if (header.size() + 1 == width && may_be_indexed && rows.size() > 1 && counts_rows(rows, 0)) {
    header.insert(header.begin(), "");  // R and printed data frames leave the index unnamed.
    return header;
  }
  const bool may_be_title = (header.size() == 1 || separator == ' ') && !has_time;
  if (may_be_title) return commented_header(rows[0].comment, separator, width);
  if (header.size() > width) return header;  // The row is short, and will be reported as such.
  return fail("line ", text.line_number(rows[0].text.data()), ", column ", header.size() + 1,
              ": the row has ", width, " cells, but the header above it has ", header.size());
}

/// Whether the first row of a single column stands apart from those below: it is further from the
/// second than twice any later step, or the same number spelt another way.
bool stands_apart(std::span<const SampleLine> rows) {
  const auto step = [&](std::size_t i) {
    return std::abs(cell_number(rows[i].cells[0]).value_or(0) -
                    cell_number(rows[i - 1].cells[0]).value_or(0));
  };
  double largest = 0;
  for (std::size_t i = 2; i < rows.size(); ++i) largest = std::max(largest, step(i));
  return step(1) > 2 * largest || (step(1) == 0 && rows[0].cells != rows[1].cells);
}

/// Refuses a table without a header that can be read in two ways.
Result<void> check_unambiguous(const TableText& text, const Sample& sample, std::size_t first,
                               char separator) {
  const std::span<const SampleLine> rows = std::span(sample).subspan(first);
  const Cells& top = rows[0].cells;
  const std::span<const SampleLine> below = rows.subspan(1);
  const std::size_t columns_of_integers = columns_with_integers(below, top.size(), below.size());
  const std::size_t columns_of_decimals = columns_with_integers(below, top.size(), 0);
  const bool all_integers = columns_of_integers == top.size();
  const Index line = text.line_number(rows[0].text.data());
  const bool telling = rows.size() >= 8;  // Fewer rows may look like this by chance.

  // pandas never mixes 1 and 1.5 in a column.
  const bool as_from_pandas =
      are_column_numbers(top) && columns_of_integers + columns_of_decimals == top.size();
  const bool all_decimals = rows.size() > 2 && columns_of_decimals == top.size();
  if (as_from_pandas &&
      (top.size() == 1 ? telling && stands_apart(rows) : telling || all_decimals)) {
    return fail("line ", line, ": ", excerpt(trim(rows[0].text)),
                " may be column numbers or a point; name the columns in a header, such as x,y, ",
                "or save from pandas with header=False");
  }
  if (telling && top.size() > 1 && !all_integers && counts_rows(rows, 0) &&
      (top[0] == "0" || top[0] == "1")) {
    return fail("line ", line,
                ", column 1: this column counts the rows, and may be an index or a "
                "coordinate; name the columns in a header, such as index,x,y");
  }
  if (separator == ',' && top.size() == 2 && all_integers && first > 0 &&
      trim(sample[first - 1].text).find_first_of(", ") == std::string_view::npos) {
    return fail("line ", line, ": ", excerpt(trim(rows[0].text)),
                " may be one number or two, under a single name; "
                "use a decimal point, or name both columns");
  }
  return {};
}

}  // namespace

Result<TableLayout> find_layout(const TableText& text) {
  const auto [separator, sample] = find_separator(text);
  TableLayout layout{.separator = separator};
  if (sample.empty()) return fail("the table is empty");
  std::size_t first = find_first_row(sample);
  if (first == sample.size()) {
    return fail("line ", text.line_number(sample.back().text.data()),
                ": found no row of numbers up to here: ", excerpt(trim(sample.back().text)));
  }
  if (std::ssize(sample[first].cells) > kMaxColumns) {
    return fail("the table has more than the limit of ", kMaxColumns, " columns");
  }
  DIFFEO_ASSIGN(Cells header, find_header(text, sample, first, separator));
  if (header.empty() && starts_with_numeric_header(std::span(sample).subspan(first), separator)) {
    DIFFEO_ASSIGN(header, find_header(text, sample, ++first, separator));
  }
  if (header.empty()) DIFFEO_TRY(check_unambiguous(text, sample, first, separator));

  const std::span<const SampleLine> rows = std::span(sample).subspan(first);
  layout.body = text.all.substr(rows[0].text.data() - text.all.data());
  for (const SampleLine& row : rows) {
    if (separator != ',' && has_comma(row.text)) layout.decimal_mark = ',';
  }

  using Role = TableLayout::Role;
  layout.roles.assign(header.empty() ? rows[0].cells.size() : header.size(), Role::value);
  bool all_unnamed = true;  // So far.
  for (std::size_t j = 0; j < header.size(); ++j) {
    all_unnamed = all_unnamed && header[j].empty();
    layout.names.push_back(cell_text(header[j]));
    if (is_time_name(header[j])) layout.roles[j] = Role::time;
    if (all_unnamed || is_index_column(header, j, rows)) layout.roles[j] = Role::index;
  }
  if (std::ranges::count(layout.roles, Role::time) > 1) {
    return fail("several columns are headed t or time; keep one");
  }
  if (std::ranges::count(layout.roles, Role::value) == 0) {
    return fail("the table has only a time or index column, and no values");
  }
  return layout;
}

}  // namespace diffeo::io
