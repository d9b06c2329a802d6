/// @file
/// stb inflates a PNG's data to whatever size it has, which may be a thousand times the file's.
#pragma once

#include <cstddef>

namespace diffeo::io {

/// On this thread, stb may not grow a buffer past so many bytes.
extern thread_local std::size_t stb_largest_buffer;

}  // namespace diffeo::io
