#include "table/layout.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "diffeo/io/table.hpp"
#include "diffeo/io/text.hpp"

namespace diffeo::io {
namespace {

using Cells = std::vector<std::string_view>;

struct SampleLine {
  std::string_view text;
  Cells cells;
  std::string_view comment;  // The comment just above, which is where NumPy puts a header.
};
using Sample = std::vector<SampleLine>;

bool is_number(std::string_view cell) { return cell_number(cell).has_value(); }
bool has_comma(std::string_view cell) { return cell.find(',') != std::string_view::npos; }
bool is_datum(std::string_view cell) { return is_number(cell) || is_missing(cell); }

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> known) {
  const std::string_view without_unit = trim(name.substr(0, name.find_first_of("([")));
  return std::ranges::count(known, lower_case(without_unit)) > 0;
}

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

/// Whether a name says "index" if its column holds rising whole numbers.
bool is_counter_name(std::string_view name) {
  return is_one_of(name,
                   {"#", "id", "idx", "no.", "nr", "row", "frame", "point", "sample", "step"});
}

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

/// The first lines that are neither blank nor comments.
Sample take_sample(const TableText& text, char separator) {
  constexpr std::size_t kLines = 100;
  constexpr std::size_t kBytes = 8192;  // Enough to judge by, however wide the table.
  Sample sample;
  std::string_view comment;
  std::size_t bytes = 0;
  Cells cells;
  for (std::string_view rest = text.all;
       !rest.empty() && sample.size() < kLines && (bytes < kBytes || sample.size() < 8);) {
    const std::string_view line = text.take_record(rest);
    if (is_comment(line)) {
      comment = trim(line);
      continue;
    }
    if (trim(line).empty()) continue;
    split_cells(line, separator, cells);
    bytes += line.size();
    if (!cells.empty()) sample.push_back({line, cells, std::exchange(comment, {})});
    if (std::ssize(cells) > kMaxColumns) break;
  }
  return sample;
}

/// Whether a line has several cells, and numbers in all but the first, which may be an index.
bool has_numbers(const SampleLine& line) {
  return line.cells.size() > 1 && std::all_of(line.cells.begin() + 1, line.cells.end(), is_number);
}

/// How much a sample looks like rows of numbers.
std::ptrdiff_t score_of(const Sample& sample) {
  std::ptrdiff_t score = 0;
  for (const SampleLine& line : sample) {
    if (line.cells.size() == 1) {
      score += !has_comma(line.cells[0]) && is_number(line.cells[0]);
    } else {
      score += has_numbers(line) ? 2 : std::ranges::any_of(line.cells, is_number);
    }
  }
  return score;
}

/// The separator, and the sample as it splits it.
std::pair<char, Sample> find_separator(TableText text) {
  // Excel's own way to name it is a first line such as sep=;
  std::string_view rest = text.all;
  if (const std::string_view line = text.take_line(rest);
      line.starts_with("sep=") && line.size() > 4 && trim(line.substr(5)).empty() &&
      kSeparators.find(line[4]) != std::string_view::npos) {
    text.all = rest;
    return {line[4], take_sample(text, line[4])};
  }
  // For a single column, the semicolon leaves a decimal comma alone.
  std::pair best(';', take_sample(text, ';'));
  if (best.second.empty()) return best;
  const std::string_view last = best.second.back().text;
  const std::string_view seen(text.all.data(), last.data() + last.size());
  std::ptrdiff_t best_score = score_of(best.second);
  for (const char separator : kSeparators.substr(1)) {
    if (seen.find(separator) == std::string_view::npos) continue;
    Sample sample = take_sample(text, separator);
    if (const std::ptrdiff_t score = score_of(sample); score > best_score) {
      best = {separator, std::move(sample)};
      best_score = score;
    }
  }
  return best;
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

/// Whether a column holds whole numbers that rise from row to row, by at most `largest_step`.
bool counts_rows(std::span<const SampleLine> rows, std::size_t column, double largest_step = 1) {
  double previous = 0;
  for (const SampleLine& row : rows) {
    if (column >= row.cells.size() || !is_plain_integer(row.cells[column])) return false;
    const double number = cell_number(row.cells[column]).value_or(0);
    const double step = number - std::exchange(previous, number);
    if (&row != rows.data() && !(step >= 1 && step <= largest_step)) return false;
  }
  return true;
}

bool is_index_column(const Cells& header, std::size_t j, std::span<const SampleLine> rows) {
  if (is_index_name(header[j])) return true;
  if (header.size() == 1) return false;
  if (is_counter_name(header[j])) return counts_rows(rows, j, HUGE_VAL);
  // It takes more to drop a name that may be that of a quantity.
  const bool before_the_data =
      header[1] == "V1" || (header.size() > 2 && is_one_of(header[1], {"x"}) &&
                            is_one_of(header[2], {"y"}) && !is_one_of(header[0], {"z"}));
  return j == 0 && !is_time_name(header[0]) &&
         (is_one_of(header[0], {"i", "n", "no"}) || before_the_data) && counts_rows(rows, 0);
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

/// How many of the rows have a whole number, without a decimal mark, in each column.
std::vector<std::size_t> integers_by_column(std::span<const SampleLine> rows, std::size_t width) {
  std::vector<std::size_t> counts(width);
  for (const SampleLine& row : rows) {
    for (std::size_t j = 0; j < std::min(width, row.cells.size()); ++j) {
      counts[j] += is_plain_integer(row.cells[j]);
    }
  }
  return counts;
}

/// Whether the first of the rows is a header after all, although it holds numbers.
bool starts_with_numeric_header(std::span<const SampleLine> rows) {
  if (rows.size() < 3) return false;
  const Cells& top = rows[0].cells;
  const std::span<const SampleLine> below = rows.subspan(1);
  if (top.size() + 1 == below[0].cells.size()) {  // pandas, with spaces.
    return are_column_numbers(top) && counts_rows(below, 0) && below[0].cells[0] == "0";
  }
  if (top.size() != below[0].cells.size()) return false;
  if (top[0].empty()) {  // Above pandas' index, or R's, which is quoted.
    return counts_rows(below, 0) && (below[0].cells[0] == "0" || rows[0].text.starts_with('"'));
  }
  const auto quotes = [](const SampleLine& row) { return std::ranges::count(row.text, '"'); };
  if (quotes(rows[0]) == 2 * std::ssize(top) && std::ranges::none_of(below, quotes) &&
      std::ranges::none_of(top, has_comma)) {
    return true;  // Only text is in quotes.
  }
  // A curve may well start at (0, 1) or (0, 1, 2), but not by chance at (0, 1, 2, 3).
  return top.size() > 3 && are_column_numbers(top) &&
         std::ranges::max(integers_by_column(below, top.size())) == 0;
}

/// The column names, or none.
Result<Cells> find_header(const TableText& text, const Sample& sample, std::size_t first,
                          char separator) {
  const std::span<const SampleLine> rows = std::span(sample).subspan(first);
  const std::size_t width = rows[0].cells.size();
  if (first == 0 || !(is_header(sample[first - 1].cells) ||
                      starts_with_numeric_header(std::span(sample).subspan(first - 1)))) {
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
  const std::vector<std::size_t> integers = integers_by_column(rows.subspan(1), top.size());
  const auto columns_of_integers = std::ranges::count(integers, rows.size() - 1);
  const auto columns_of_decimals = std::ranges::count(integers, 0U);
  const bool all_integers = columns_of_integers == std::ssize(top);
  const Index line = text.line_number(rows[0].text.data());
  const bool telling = rows.size() >= 8;  // Fewer rows may look like this by chance.

  // pandas never mixes 1 and 1.5 in a column.
  const bool as_from_pandas =
      are_column_numbers(top) && columns_of_integers + columns_of_decimals == std::ssize(top);
  const bool all_decimals = rows.size() > 2 && columns_of_decimals == std::ssize(top);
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
                " may be one number or two, "
                "under a single name; use a decimal point, or name both columns");
  }
  return {};
}

}  // namespace

Result<TableLayout> find_layout(const TableText& text) {
  const auto [separator, sample] = find_separator(text);
  TableLayout layout{.separator = separator};
  if (sample.empty()) return fail("the table is empty");
  std::size_t first = find_first_row(sample);
  if (starts_with_numeric_header(std::span(sample).subspan(first))) ++first;
  if (first == sample.size()) {
    return fail("line ", text.line_number(sample.back().text.data()),
                ": found no row of numbers up to here: ", excerpt(trim(sample.back().text)));
  }
  const std::span<const SampleLine> rows = std::span(sample).subspan(first);
  if (std::ssize(rows[0].cells) > kMaxColumns) {
    return fail("the table has more than the limit of ", kMaxColumns, " columns");
  }
  layout.body = text.all.substr(rows[0].text.data() - text.all.data());

  for (const SampleLine& row : rows) {
    if (separator != ',' && has_comma(row.text)) layout.decimal_mark = ',';
  }

  DIFFEO_ASSIGN(const Cells header, find_header(text, sample, first, layout.separator));
  if (header.empty()) DIFFEO_TRY(check_unambiguous(text, sample, first, layout.separator));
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
