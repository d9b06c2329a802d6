/// @file
/// Which columns of a table are no coordinates, by their headings (see docs/files.md).
#pragma once

#include "table/sample.hpp"

namespace diffeo::io {

bool is_time_name(std::string_view name);
/// Whether a name says "index", whatever its column holds.
bool is_index_name(std::string_view name);
/// Whether column j is an index, by its name and its first rows.
bool is_index_column(const Cells& header, std::size_t j, std::span<const SampleLine> rows);

}  // namespace diffeo::io
