// Reads a table of numbers. The body is cut into blocks of whole lines, which are parsed in
// parallel, straight into the table. A line of plain numbers takes a short path; any other is split
// into cells first.
#include <algorithm>
#include <cmath>

#include "diffeo/core/parallel.hpp"
#include "diffeo/io/array.hpp"
#include "diffeo/io/table.hpp"
#include "diffeo/io/text.hpp"
#include "numbers.hpp"
#include "table/layout.hpp"

namespace diffeo::io {
namespace {

/// Which decimal marks a block uses. A table must keep to one, or 1.234 might mean a thousand.
struct DecimalMarks {
  /// Whether the comma of "12,345" could separate thousands.
  static bool may_group_digits(std::string_view cell) {
    if (cell.starts_with('-')) cell.remove_prefix(1);
    const std::size_t comma = cell.find(',');
    return comma >= 1 && comma <= 3 && cell[0] != '0' && cell.size() == comma + 4 &&
           is_plain_integer(cell.substr(comma + 1));
  }

  void note(std::string_view cell) {
    if (surely_decimal || !has_comma(cell)) return;
    if (first_comma.empty()) first_comma = cell;
    surely_decimal = !may_group_digits(cell);
  }

  std::string_view first_comma;
  bool surely_decimal = false;
};

struct RowBlock {
  std::string_view text;
  Index first_row = 0;  // Where its rows go, if every earlier line is a row.
  Index rows = 0;
  DecimalMarks marks;
  // The first fault. Its line is counted later, and only for the first block that has one.
  const char* fault_place = nullptr;
  Error fault;
};

/// For each column of the file, where its values go: nowhere for an index.
using ColumnTargets = std::vector<double*>;

/// The short path: takes a line that is just one finite number for each column, perhaps in quotes.
bool take_plain_row(std::string_view& rest, const TableLayout& layout, char newline,
                    NumberScanner& scanner, std::span<double> row, DecimalMarks& marks) {
  const char* next = rest.data();
  const char* const end = next + rest.size();
  const auto take = [&](char c) { return next != end && *next == c && ++next; };
  for (double& value : row) {
    if (&value != row.data() && !take(layout.separator)) return false;
    while (take(' ')) continue;
    const bool quoted = take('"');
    const char* const start = next;
    next = scanner.scan(start, end, value);
    if (next == nullptr) return false;
    const std::string_view cell(start, next);
    if (quoted && !take('"')) return false;
    if (layout.decimal_mark == ',' &&
        layout.roles[&value - row.data()] != TableLayout::Role::index) {
      marks.note(cell);
    }
  }
  take(layout.separator);
  if (newline == '\n') take('\r');
  if (next != end && !take(newline)) return false;
  rest.remove_prefix(next - rest.data());
  return true;
}

Result<void> convert_cells(std::span<const std::string_view> cells, const TableLayout& layout,
                           std::span<double> row, DecimalMarks& marks) {
  for (std::size_t j = 0; j < std::min(cells.size(), row.size()); ++j) {
    if (layout.roles[j] == TableLayout::Role::index) continue;
    if (cells[j].empty()) return fail("column ", j + 1, ": the cell is empty");
    const std::optional<double> number = cell_number(cells[j]);
    if (!number || !std::isfinite(*number)) {
      return fail("column ", j + 1, ": ", excerpt(cells[j]),
                  number
                      ? " is not a finite number"
                      : " is not a number such as -1200.5; leave out units, thousands separators, "
                        "and columns of text or dates");
    }
    marks.note(cells[j]);
    row[j] = *number;
  }
  if (cells.size() == row.size()) return {};
  return fail("column ", std::min(cells.size(), row.size()) + 1, ": the cell is ",
              cells.size() < row.size() ? "empty or missing" : "one too many", "; the table has ",
              row.size(), row.size() == 1 ? " column" : " columns");
}

void parse_block(const TableText& text, const TableLayout& layout, const ColumnTargets& targets,
                 RowBlock& block) {
  std::vector<double> row(layout.roles.size());
  std::vector<std::string_view> cells;
  NumberScanner scanner(layout.decimal_mark);
  Index next_row = block.first_row;
  for (std::string_view rest = block.text; !rest.empty();) {
    if (!take_plain_row(rest, layout, text.newline, scanner, row, block.marks)) {
      const std::string_view line = text.take_line(rest);
      if (is_comment(line)) continue;
      split_cells(line, layout.separator, cells);
      if (cells.empty()) continue;
      if (const Result<void> converted = convert_cells(cells, layout, row, block.marks);
          !converted) {
        block.fault_place = line.data();
        block.fault = converted.error();
        return;
      }
    }
    for (std::size_t j = 0; j < row.size(); ++j) {
      if (targets[j] != nullptr) targets[j][next_row] = row[j];
    }
    ++next_row;
  }
  block.rows = next_row - block.first_row;
}

/// Gives each block room for as many rows as it has lines, and bytes for: a cell takes at least
/// one.
std::vector<RowBlock> cut_into_blocks(std::string_view body, char newline, std::size_t width) {
  constexpr std::size_t kBlockBytes = 1 << 18;
  std::vector<RowBlock> blocks;
  for (Index lines = 0; !body.empty(); lines += blocks.back().rows) {
    const std::size_t last = std::min(body.find(newline, kBlockBytes), body.size() - 1);
    unsigned newlines = 0;  // Narrow, so that the loop vectorises well.
    for (const char c : body.substr(0, last)) newlines += c == newline;
    const auto room = static_cast<Index>(std::min<std::size_t>(newlines, last / width) + 1);
    blocks.push_back({.text = body.substr(0, last + 1), .first_row = lines, .rows = room});
    body.remove_prefix(last + 1);
  }
  return blocks;
}

/// Refuses commas in numbers unless they are certainly decimal marks.
Result<void> check_decimal_marks(const TableText& text, const TableLayout& layout,
                                 std::span<const RowBlock> blocks) {
  std::string_view comma;
  bool surely_decimal = layout.separator == ';' && layout.roles.size() > 1;
  for (const RowBlock& block : blocks) {
    if (comma.empty()) comma = block.marks.first_comma;
    surely_decimal = surely_decimal || block.marks.surely_decimal;
  }
  if (comma.empty()) return {};
  std::vector<std::string_view> cells;
  for (std::size_t point = layout.body.find('.'); point != std::string_view::npos;) {
    std::string_view rest = layout.body.substr(layout.body.rfind(text.newline, point) + 1);
    const std::string_view line = text.take_line(rest);
    split_cells(is_comment(line) ? "" : line, layout.separator, cells);
    for (std::size_t j = 0; j < cells.size(); ++j) {
      if (layout.roles[j] != TableLayout::Role::index && cells[j].find('.') != cells[j].npos) {
        return fail("line ", text.line_number(line.data()), ", column ", j + 1, ": ",
                    excerpt(cells[j]), " has a point, but ", excerpt(comma), " on line ",
                    text.line_number(comma.data()),
                    " has a comma; use one decimal mark and no thousands separator");
      }
    }
    point = layout.body.find('.', layout.body.size() - rest.size());
  }
  if (surely_decimal) return {};
  return fail("line ", text.line_number(comma.data()), ": the comma in ", excerpt(comma),
              " may mark decimals or thousands; use a decimal point and no thousands separator");
}

/// Names the table's columns and makes room in them.
ColumnTargets lay_out(Table& table, const TableLayout& layout, Index rows) {
  using Role = TableLayout::Role;
  table.values.resize(rows, std::ranges::count(layout.roles, Role::value));
  ColumnTargets targets(layout.roles.size(), nullptr);
  Index column = 0;
  for (std::size_t j = 0; j < targets.size(); ++j) {
    if (layout.roles[j] == Role::time) {
      table.times.resize(rows);
      table.time_name = layout.names[j];
      targets[j] = table.times.data();
    } else if (layout.roles[j] == Role::value) {
      if (!layout.names.empty()) table.names.push_back(layout.names[j]);
      targets[j] = table.values.col(column++).data();
    }
  }
  return targets;
}

/// Takes out the room that blank lines and comments left unused.
void close_gaps(Table& table, const ColumnTargets& targets, std::span<const RowBlock> blocks) {
  Index rows = 0;
  for (const RowBlock& block : blocks) {
    for (double* column : targets) {
      if (column == nullptr || rows == block.first_row) continue;
      std::copy(column + block.first_row, column + block.first_row + block.rows, column + rows);
    }
    rows += block.rows;
  }
  table.values.conservativeResize(rows, Eigen::NoChange);
  if (table.times.size() > 0) table.times.conservativeResize(rows);
}

Result<Table> table_of_array(const Array& array) {
  if (array.values.empty()) return fail("the array is empty: ", array.shape_text());
  Table table{.values = array.matrix()};
  if (std::isfinite(table.values.sum())) return table;  // Much faster than a search.
  const auto bad = std::ranges::find_if(array.values, [](double x) { return !std::isfinite(x); });
  if (bad == array.values.end()) return table;
  const Index place = bad - array.values.begin();
  return fail("row ", place / table.values.cols(), ", column ", place % table.values.cols(),
              " (from 0): ", *bad, " is not a finite number");
}

}  // namespace

Result<Table> parse_table(std::string_view text, int threads) {
  DIFFEO_ASSIGN(const TableText source, TableText::from(text));
  DIFFEO_ASSIGN(const TableLayout layout, find_layout(source));
  std::vector<RowBlock> blocks = cut_into_blocks(layout.body, source.newline, layout.roles.size());

  const Index lines = blocks.back().first_row + blocks.back().rows;
  if (lines > kMaxValues / std::ssize(layout.roles)) {
    return fail("the table has more than the limit of ", kMaxValues, " values: ", lines,
                " lines of ", layout.roles.size());
  }

  Table table;
  const ColumnTargets targets = lay_out(table, layout, lines);
  parallel_for(std::ssize(blocks), threads,
               [&](Index b, int) { parse_block(source, layout, targets, blocks[b]); });
  for (const RowBlock& block : blocks) {
    if (block.fault_place == nullptr) continue;
    return fail("line ", source.line_number(block.fault_place), ", ", block.fault.message);
  }
  DIFFEO_TRY(check_decimal_marks(source, layout, blocks));
  close_gaps(table, targets, blocks);
  return table;
}

Result<Table> read_table(const Path& path, int threads) {
  if (extension(path) == ".npy") {
    DIFFEO_ASSIGN(const Array array, read_npy(path));
    return in_file(path, table_of_array(array));
  }
  const auto parse = [&](std::string_view text) { return parse_table(text, threads); };
  return parse_file(path, parse, kMaxArrayFileBytes);
}

}  // namespace diffeo::io
