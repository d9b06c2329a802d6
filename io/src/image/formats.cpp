#include "image/formats.hpp"

#include <stb_image_write.h>

#include <array>
#include <cctype>
#include <charconv>

#include "array/memory.hpp"
#include "diffeo/shape/surface/surface.hpp"

namespace diffeo::io {
namespace {

/// The number in `size` bytes from `at` on; 0 past the end.
std::uint32_t number_at(std::string_view bytes, std::uint64_t at, int size,
                        bool big_endian = true) {
  if (at + size > bytes.size()) return 0;
  std::uint32_t number = 0;
  for (int i = 0; i < size; ++i) {
    number = number << 8 | static_cast<unsigned char>(bytes[at + (big_endian ? i : size - 1 - i)]);
  }
  return number;
}

/// Takes a decimal number off the text, after any white space and comments.
std::optional<int> take_pgm_number(std::string_view& text) {
  while (!text.empty() && (std::isspace(static_cast<unsigned char>(text[0])) || text[0] == '#')) {
    text.remove_prefix(text[0] == '#' ? std::min(text.find_first_of("\r\n"), text.size()) : 1);
  }
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || number < 0) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

std::uint32_t png_checksum(std::string_view bytes) {
  static constexpr auto table = [] {
    std::array<std::uint32_t, 256> remainders{};
    for (std::uint32_t n = 0; n < 256; ++n) {
      remainders[n] = n;
      for (int bit = 0; bit < 8; ++bit) {
        remainders[n] = (remainders[n] & 1 ? 0xedb88320 : 0) ^ (remainders[n] >> 1);
      }
    }
    return remainders;
  }();
  std::uint32_t crc = ~0U;
  for (const char byte : bytes) crc = table[(crc ^ byte) & 0xff] ^ (crc >> 8);
  return ~crc;
}

/// Exif data is a TIFF header and a directory of 12-byte entries.
int exif_orientation(std::string_view tiff) {
  constexpr std::uint32_t kOrientationTag = 0x112;
  const auto at = [&](std::uint64_t place, int size) {
    return number_at(tiff, place, size, tiff.starts_with("MM"));
  };
  const std::uint64_t directory = at(4, 4);
  for (std::uint64_t i = 0; i < at(directory, 2); ++i) {
    const std::uint64_t entry = directory + 2 + 12 * i;
    const auto value = static_cast<int>(at(entry + 8, 2));
    if (at(entry, 2) == kOrientationTag && value >= 1 && value <= 8) return value;
  }
  return 1;
}

/// Whether Huffman tables fill the segment. Each has a name, its numbers of codes of 1 to 16 bits,
/// and a byte for each code. stb would write past its arrays for more than 256.
bool are_huffman_tables(std::string_view segment) {
  constexpr int kHead = 17;
  while (segment.size() >= kHead) {
    std::size_t codes = 0;
    for (int bits = 1; bits < kHead; ++bits) codes += number_at(segment, bits, 1);
    if (codes > 256 || kHead + codes > segment.size()) return false;
    segment.remove_prefix(kHead + codes);
  }
  return segment.empty();
}

}  // namespace

Result<Matrix<double>> parse_pgm(std::string_view bytes) {
  const bool plain = bytes.starts_with("P2");
  bytes.remove_prefix(2);
  const auto cols = take_pgm_number(bytes);
  const auto rows = take_pgm_number(bytes);
  const auto white = take_pgm_number(bytes);
  if (!cols || !rows || !white || *white < 1 || *white > 65535 || bytes.empty()) {
    return fail("the PGM header needs a width, a height and a maximum from 1 to 65535");
  }
  DIFFEO_TRY(shape::check_surface_size(*rows, *cols));

  const int size = !plain && *white > 255 ? 2 : 1;
  const auto needed = static_cast<std::size_t>(*rows) * *cols * size;
  // One character ends the header, but programs on Windows may have written two.
  if (!plain) bytes.remove_prefix(bytes.starts_with("\r\n") && bytes.size() == needed + 2 ? 2 : 1);
  if (bytes.size() < needed)
    return fail("the file is cut short before its ", *rows, " x ", *cols, " pixels");

  std::vector<std::uint16_t> levels(needed / size);
  for (std::size_t n = 0; n < levels.size(); ++n) {
    const int level = plain ? take_pgm_number(bytes).value_or(-1)
                            : static_cast<int>(number_at(bytes, n * size, size));
    if (level < 0 || level > *white) {
      return fail("the pixel in row ", n / *cols, ", column ", n % *cols,
                  " is no number from 0 to ", *white);
    }
    levels[n] = level;
  }
  const Eigen::Map<const Matrix<std::uint16_t>> by_rows(levels.data(), *cols, *rows);
  Matrix<double> grey(*rows, *cols);
  copy_in_tiles(grey, by_rows.transpose().cast<double>() / *white);
  return grey;
}

Result<void> check_png_chunks(std::string_view bytes) {
  // After the signature, each chunk has a length, a type, its data and a checksum.
  for (std::uint64_t at = 8;;) {
    const std::uint64_t length = number_at(bytes, at, 4);
    if (at + length + 12 > bytes.size()) return fail("the PNG file is cut short");
    const std::string_view chunk = bytes.substr(at + 4, length + 4);
    if (png_checksum(chunk) != number_at(bytes, at + length + 8, 4)) {
      return fail("the PNG file is damaged: the chunk at byte ", at, " has a wrong checksum");
    }
    if (chunk.starts_with("IEND")) return {};
    at += length + 12;
  }
}

Result<int> check_jpeg_segments(std::string_view bytes) {
  constexpr std::uint32_t kHuffman = 0xc4, kEnd = 0xd9, kScan = 0xda, kExif = 0xe1;
  int orientation = 1;
  bool has_tables = false;
  // A segment is the byte 0xff, a marker, its length and its data. The pixels lie between segments.
  for (std::size_t at = 2; (at = bytes.find('\xff', at)) < bytes.size() - 1;) {
    const std::uint32_t marker = number_at(bytes, ++at, 1);
    if (marker == kEnd) return orientation;
    const bool has_segment = marker >= 0xc0 && marker != 0xff && (marker < 0xd0 || marker > kEnd);
    if (!has_segment) continue;
    const std::size_t length = number_at(bytes, at + 1, 2);
    if (length < 2 || at + 1 + length > bytes.size()) break;
    const std::string_view segment = bytes.substr(at + 3, length - 2);
    if (marker == kHuffman && !are_huffman_tables(segment)) {
      return fail("the JPEG file is damaged: the Huffman table at byte ", at - 1, " is impossible");
    }
    has_tables = has_tables || marker == kHuffman;
    if (marker == kScan && !has_tables) {
      return fail("the JPEG file has no Huffman tables, like a frame of a video; save it as PNG");
    }
    if (marker == kExif && segment.size() > 6 && segment.starts_with("Exif")) {
      orientation = exif_orientation(segment.substr(6));
    }
    at += 1 + length;
  }
  return fail("the JPEG file is cut short");
}

std::string encode_png(const void* pixels, Index rows, Index cols, int channels) {
  std::string png;
  const auto collect = [](void* target, void* bytes, int size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(bytes), size);
  };
  stbi_write_png_to_func(collect, &png, static_cast<int>(cols), static_cast<int>(rows), channels,
                         pixels, 0);
  return png;
}

}  // namespace diffeo::io
