/// @file
/// What stb leaves undone: it misreads or refuses many PGM files, ignores a JPEG's orientation, and
/// decodes some damaged files without a word.
#pragma once

#include <cstdint>
#include <string_view>

#include "diffeo/core/matrix.hpp"
#include "diffeo/core/result.hpp"

namespace diffeo::io {

/// Plain (P2) or raw (P5), with any maximum value.
Result<Matrix<double>> parse_pgm(std::string_view bytes);

/// Whether every chunk is whole, and has the right checksum.
Result<void> check_png_chunks(std::string_view bytes);

/// Whether every segment is whole, and safe to decode. Returns the Exif orientation, from 1 (as
/// stored) to 8.
Result<int> check_jpeg_segments(std::string_view bytes);

/// A PNG of 8-bit pixels, row after row.
std::string encode_png(const void* pixels, Index rows, Index cols, int channels);

}  // namespace diffeo::io
