#include "table/sample.hpp"

#include <algorithm>

#include "diffeo/io/table.hpp"
#include "diffeo/io/text.hpp"

namespace diffeo::io {
namespace {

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

}  // namespace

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

bool has_numbers(const SampleLine& line) {
  return line.cells.size() > 1 && std::all_of(line.cells.begin() + 1, line.cells.end(), is_number);
}

bool counts_rows(std::span<const SampleLine> rows, std::size_t column, double largest_step) {
  double previous = 0;
  for (const SampleLine& row : rows) {
    if (column >= row.cells.size() || !is_plain_integer(row.cells[column])) return false;
    const double number = cell_number(row.cells[column]).value_or(0);
    const double step = number - std::exchange(previous, number);
    if (&row != rows.data() && !(step >= 1 && step <= largest_step)) return false;
  }
  return true;
}

std::size_t integers_in_column(std::span<const SampleLine> rows, std::size_t column) {
  return std::ranges::count_if(rows, [&](const SampleLine& row) {
    return column < row.cells.size() && is_plain_integer(row.cells[column]);
  });
}

}  // namespace diffeo::io
