#include "table/cells.hpp"

#include <algorithm>
#include <array>

#include "diffeo/io/table.hpp"
#include "diffeo/io/text.hpp"

namespace diffeo::io {
namespace {

constexpr std::string_view kSpreadsheetErrors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                                   "#NUM!", "#NAME?",  "#NULL!",  "####"};

/// Where the quote that opens `text` closes.
std::size_t closing_quote(std::string_view text) {
  std::size_t quote = text.find('"', 1);
  while (quote != std::string_view::npos && text.substr(quote).starts_with("\"\"")) {
    quote = text.find('"', quote + 2);
  }
  return quote;
}

/// Also trims the no-break spaces that come with text copied from a web page.
std::string_view trim_cell(std::string_view cell) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  cell = trim(cell);
  while (cell.starts_with(kNoBreakSpace)) cell = trim(cell.substr(2));
  while (cell.ends_with(kNoBreakSpace)) cell = trim(cell.substr(0, cell.size() - 2));
  return cell;
}

}  // namespace

Result<TableText> TableText::from(std::string_view bytes) {
  const Result<std::string_view> text = as_text(bytes);
  if (!text) {
    return fail(
        text.error().message,
        "; save a spreadsheet as \"CSV UTF-8\" and an array as .npy, and unpack an archive");
  }
  const bool has_line_feed = bytes.find('\n') != std::string_view::npos;
  return TableText{*text, has_line_feed ? '\n' : '\r'};
}

std::string_view TableText::take_line(std::string_view& rest) const {
  const std::string_view line = rest.substr(0, rest.find(newline));
  rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  return line;
}

std::string_view TableText::take_record(std::string_view& rest) const {
  const std::string_view text = rest;
  std::string_view line = take_line(rest);
  if (is_comment(line)) return line;
  // A stray quote, as in 5" disk, must not swallow rows: two have to open and close a short cell.
  constexpr std::size_t kLongestCell = 256;
  const auto borders_cell = [&](std::size_t i) {
    return i >= text.size() || text[i] == '\r' || text[i] == '\n' ||
           kSeparators.find(text[i]) != std::string_view::npos;
  };
  while (std::ranges::count(line, '"') % 2 == 1) {
    const std::size_t open = line.data() - text.data() + line.rfind('"');
    const std::size_t length = closing_quote(text.substr(open, kLongestCell));
    if (length == text.npos || !borders_cell(open - 1) || !borders_cell(open + length + 1)) break;
    rest = text.substr(open + length + 1);
    line = take_line(rest);
  }
  return {text.data(), line.data() + line.size()};
}

Index TableText::line_number(const char* place) const {
  return 1 + std::count(all.data(), place, newline);
}

bool is_comment(std::string_view line) {
  line = trim(line);
  if (!line.starts_with('#')) return line.starts_with('%') || line.starts_with("//");
  const std::string_view first = line.substr(0, line.find_first_of(kSeparators));
  // A row of hashes is a number too wide for its column only if other numbers follow.
  if (first.starts_with("####"))
    return !cell_number(line.substr(line.find_last_of(kSeparators) + 1));
  return !is_missing(first);
}

bool is_missing(std::string_view cell) {
  constexpr std::string_view kMarks[] = {"na", "n/a", "<na>", "null", "none", "-", "--", "?", "."};
  return std::ranges::count(kMarks, lower_case(cell.substr(0, 5))) > 0 ||
         std::ranges::count(kSpreadsheetErrors, cell) > 0;
}

std::size_t split_cells(std::string_view line, char separator,
                        std::vector<std::string_view>& cells) {
  cells.clear();
  const auto ends_cell = [&](char c) { return c == separator || (separator == ' ' && c == '\t'); };
  std::size_t kept = 0;
  std::size_t separators = 0;
  while (!line.empty() && std::ssize(cells) <= kMaxColumns) {
    line = separator == ' ' ? trim(line)
                            : line.substr(std::min(line.find_first_not_of(' '), line.size()));
    const std::size_t quote = line.starts_with('"') ? closing_quote(line) : std::string_view::npos;
    const bool quoted = quote != std::string_view::npos;
    const std::size_t end =
        std::find_if(line.begin() + (quoted ? quote : 0), line.end(), ends_cell) - line.begin();
    std::string_view cell = trim_cell(line.substr(0, end));
    if (quoted && cell.size() == quote + 1) cell = trim_cell(cell.substr(1, quote - 1));
    cells.push_back(cell);
    // pandas writes a missing value as "" where the row would otherwise be blank.
    if (!cell.empty() || (quoted && cells.size() == 1 && end == line.size())) kept = cells.size();
    separators += end < line.size();
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  if (std::ssize(cells) <= kMaxColumns) cells.resize(kept);
  return separators;
}

std::string cell_text(std::string_view cell) {
  std::string text;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    if (cell[i] != '\r') text += cell[i] == '\n' ? ' ' : cell[i];
    if (cell.substr(i).starts_with("\"\"")) ++i;
  }
  return text;
}

std::optional<double> cell_number(std::string_view cell) {
  constexpr std::string_view kMinusSign = "\xE2\x88\x92";
  std::array<char, 128> plain;
  if (cell.size() > plain.size()) return parse_number(cell);
  if (cell.ends_with(',')) return std::nullopt;
  std::size_t size = 0;
  if (cell.starts_with(kMinusSign)) {
    plain[size++] = '-';
    cell.remove_prefix(kMinusSign.size());
  }
  for (const char c : cell) {
    plain[size++] = c == ',' ? '.' : c == 'D' ? 'e' : c;  // Fortran writes 1.5D+03.
  }
  return parse_number({plain.data(), size});
}

bool is_plain_integer(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  return !cell.empty() && std::ranges::all_of(cell, [](char c) { return c >= '0' && c <= '9'; });
}

}  // namespace diffeo::io
