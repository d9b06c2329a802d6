#include <algorithm>

#include "diffeo/io/table.hpp"
#include "diffeo/io/text.hpp"
#include "table/cells.hpp"

namespace diffeo::io {
namespace {

/// The separator that splits the most of the first lines into as many cells as the line before.
char find_text_separator(const TableText& text) {
  char best = ',';
  int best_score = 0;
  std::vector<std::string_view> cells;
  for (const char separator : kSeparators) {
    int score = 0;
    std::size_t width = 0;
    std::string_view rest = text.all;
    for (int lines = 0; lines < 100 && !rest.empty(); ++lines) {
      const std::string_view line = text.take_record(rest);
      split_cells(is_comment(line) ? "" : line, separator, cells);
      if (cells.size() > 1 && std::exchange(width, cells.size()) == cells.size()) ++score;
    }
    // Words in cells have spaces between them too, so spaces are the last resort.
    if (score > best_score && (separator != ' ' || best_score == 0)) {
      best = separator;
      best_score = score;
    }
  }
  return best;
}

}  // namespace

Result<Index> TextTable::column(std::string_view name) const {
  const auto found = std::ranges::find(names, lower_case(name), lower_case);
  if (found == names.end()) return fail("no column is headed ", excerpt(name));
  return found - names.begin();
}

Result<TextTable> parse_text_table(std::string_view text) {
  DIFFEO_ASSIGN(const TableText source, TableText::from(text));
  const char separator = find_text_separator(source);
  TextTable table;
  std::vector<std::string_view> cells;
  Index next_number = 1;
  for (std::string_view rest = source.all; !rest.empty();) {
    const std::string_view line = source.take_record(rest);
    const Index number = next_number;
    next_number += 1 + std::ranges::count(line, source.newline);
    const std::size_t separators = split_cells(is_comment(line) ? "" : line, separator, cells);
    if (cells.empty() || (table.names.empty() && cells.size() == 1)) continue;
    // The last cells may be there, but empty.
    if (cells.size() < table.names.size())
      cells.resize(std::min(separators + 1, table.names.size()));
    std::vector<std::string> texts(cells.size());
    std::ranges::transform(cells, texts.begin(), cell_text);
    if (table.names.empty()) {
      table.names = std::move(texts);
    } else if (texts.size() == table.names.size()) {
      table.rows.push_back({number, std::move(texts)});
    } else {
      return fail("line ", number, ", column ", std::min(texts.size(), table.names.size()) + 1,
                  ": the row has ", texts.size(), " cells, but the header has ",
                  table.names.size());
    }
  }
  if (table.names.empty()) return fail("found no header with several columns");
  return table;
}

Result<TextTable> read_text_table(const Path& path) {
  return parse_file(path, parse_text_table, kMaxTextTableBytes);
}

}  // namespace diffeo::io
