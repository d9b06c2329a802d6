#include <algorithm>
#include <cmath>
#include <map>

#include "diffeo/io/mixture.hpp"
#include "diffeo/io/table.hpp"
#include "diffeo/io/text.hpp"

namespace diffeo::io {
namespace {

/// What R, NumPy, pandas and spreadsheets write where a label is missing.
constexpr std::string_view kNoLabel[] = {"", "NA", "<NA>", "nan", "NaN", "#N/A"};

/// The whole number from 0 to `count` - 1 that a cell holds, if it does.
std::optional<Index> index_below(std::string_view cell, Index count) {
  const std::optional<double> number = parse_number(cell);
  if (!number || !(*number >= 0 && *number < count) || std::floor(*number) != *number) return {};
  return static_cast<Index>(*number);
}

/// Gives each label its cluster, and returns the names of all clusters.
std::vector<std::string> name_clusters(std::map<std::string, Index>& labels, Index clusters) {
  std::vector<std::string> names(clusters);
  for (auto& [label, cluster] : labels) {
    const std::optional<Index> number = index_below(label, clusters);
    if (number && names[*number].empty()) names[cluster = *number] = label;
  }
  for (auto& [label, cluster] : labels) {
    if (cluster != flows::kUnlabelled) continue;
    cluster = std::find(names.begin(), names.end(), "") - names.begin();
    names[cluster] = label;
  }
  for (Index k = 0; k < clusters; ++k) {
    if (names[k].empty()) names[k] = std::to_string(k);
  }
  return names;
}

}  // namespace

Labels no_labels(Index clusters) {
  std::map<std::string, Index> none;
  return {.names = name_clusters(none, clusters)};
}

Result<Labels> parse_labels(std::string_view text, Index samples, Index clusters) {
  DIFFEO_ASSIGN(const TextTable table, parse_text_table(text));
  DIFFEO_ASSIGN(const Index row_column, table.column("row"));
  DIFFEO_ASSIGN(const Index label_column, table.column("label"));
  if (table.rows.empty()) return fail("it has a header, but no labels");
  std::map<std::string, Index> labels;
  std::vector<const Index*> cluster_of(samples);
  for (const TextTable::Row& entry : table.rows) {
    const std::optional<Index> row = index_below(entry.cells[row_column], samples);
    const std::string& label = entry.cells[label_column];
    if (!row) {
      return fail("line ", entry.line, ": the row is ", excerpt(entry.cells[row_column]),
                  "; it must be a whole number from 0 to ", samples - 1);
    }
    if (std::ranges::count(kNoLabel, label) > 0) {
      return fail("line ", entry.line, ": the label is ",
                  label.empty() ? "empty" : "missing: ", label, "; leave the row out");
    }
    const Index* cluster = &labels.emplace(label, flows::kUnlabelled).first->second;
    if (std::ssize(labels) > clusters) {
      return fail("line ", entry.line, ": ", excerpt(label), " makes ", labels.size(),
                  " different labels, for ", clusters, " clusters");
    }
    if (cluster_of[*row] != nullptr && cluster_of[*row] != cluster) {
      return fail("line ", entry.line, ": row ", *row, " has another label already");
    }
    cluster_of[*row] = cluster;
  }

  std::vector<std::string> names = name_clusters(labels, clusters);
  std::vector<Index> entries(samples, flows::kUnlabelled);
  for (Index i = 0; i < samples; ++i) {
    if (cluster_of[i] != nullptr) entries[i] = *cluster_of[i];
  }
  return Labels{flows::Priors::of_labels(std::move(entries), clusters), std::move(names)};
}

Result<Labels> read_labels(const Path& path, Index samples, Index clusters) {
  const auto parse = [&](std::string_view text) { return parse_labels(text, samples, clusters); };
  return parse_file(path, parse, kMaxTextTableBytes);
}

}  // namespace diffeo::io
