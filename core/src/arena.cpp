#include "diffeo/core/arena.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace diffeo {
namespace {

constexpr std::size_t kSmallestBlock = 4096;

std::span<std::byte> aligned_part(void* start, std::size_t size) {
  if (std::align(Arena::kAlignment, 0, start, size) == nullptr) return {};
  return {static_cast<std::byte*>(start), size};
}

}  // namespace

Arena::Arena(std::span<std::byte> buffer) : buffer_(aligned_part(buffer.data(), buffer.size())) {}

void* Arena::take(std::size_t bytes) {
  position_.used += bytes;
  peak_ = std::max(peak_, position_.used);
  if (bytes > position_.free.size()) [[unlikely]]
    begin_block(bytes);
  return std::exchange(position_.free, position_.free.subspan(bytes)).data();
}

/// Moves on to the next block that holds `bytes`.
[[gnu::noinline]] void Arena::begin_block(std::size_t bytes) {
  while (bytes > position_.free.size()) {
    if (position_.blocks == heap_.size()) {
      // As large as all that is in use, so that the number of blocks grows as a logarithm.
      heap_.emplace_back(static_cast<Index>(std::max(kSmallestBlock, position_.used) + kAlignment));
    }
    auto& memory = heap_[position_.blocks++];
    position_.free = aligned_part(memory.data(), memory.size());
  }
}

}  // namespace diffeo
