/// @file
/// Safetensors input for the harnesses. A mutation inside the header would seldom come with the
/// right new length before it, so the length is mended.
#pragma once

#include <cstdint>
#include <cstring>

#include "diffeo/io/safetensors.hpp"

namespace diffeo::fuzz {

inline Result<io::Tensors> parse_tensors(const std::uint8_t* data, std::size_t size) {
  std::string bytes(reinterpret_cast<const char*>(data), size);
  if (const std::size_t end = bytes.find("]}}", 8); end != std::string::npos) {
    const std::uint64_t length = std::min(bytes.find_first_not_of(' ', end + 3), size) - 8;
    std::memcpy(bytes.data(), &length, 8);
  }
  return io::parse_safetensors(bytes);
}

}  // namespace diffeo::fuzz
