// The one translation unit that holds stb's code. Files are opened by file.hpp, not by stb.
#include <cstdlib>

#include "image/stb.hpp"

thread_local std::size_t diffeo::io::stb_largest_buffer = 0;

// Zeroed, since a damaged JPEG may use a table that it never defines.
#define STBI_MALLOC(size) std::calloc(size, 1)
#define STBI_FREE(buffer) std::free(buffer)
#define STBI_REALLOC(buffer, size) \
  ((size) > diffeo::io::stb_largest_buffer ? nullptr : std::realloc(buffer, size))
#define STB_IMAGE_IMPLEMENTATION
#define STBI_NO_STDIO
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include <stb_image.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>
