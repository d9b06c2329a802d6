/// @file
/// Scratch memory that is handed out in order and taken back all at once. It keeps what it has,
/// so work that repeats allocates only the first time.
///
///     Arena arena;                       // or Arena arena(buffer), to use the caller's memory
///     {
///       const Arena::Scope scope(arena);  // gives the memory back at the closing brace
///       MatrixMap<double> gram = arena.matrix<double>(n, m);
///     }
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include "diffeo/core/matrix.hpp"

namespace diffeo {

class Arena {
  struct Position {
    std::span<std::byte> free = {};  // The rest of the block in use.
    std::size_t blocks = 0;          // How many of heap_ have been begun.
    std::size_t used = 0;            // Over all blocks.
  };

 public:
  /// Every piece starts at a multiple of this, so that vector loads do not straddle cache lines.
  static constexpr std::size_t kAlignment = std::max(EIGEN_MAX_ALIGN_BYTES, 16);

  /// The room that `count` values of T take up: add these up to size a buffer in advance.
  template <class T>
  static constexpr std::size_t bytes_for(Index count) {
    return (static_cast<std::size_t>(count) * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
  }

  Arena() = default;
  /// Uses `buffer` first, and the heap only for what does not fit there.
  explicit Arena(std::span<std::byte> buffer);
  Arena(Arena&&) = default;
  Arena& operator=(Arena&&) = default;

  /// Uninitialised room for `count` values.
  template <class T>
  std::span<T> array(Index count) {
    static_assert(std::is_trivially_destructible_v<T>, "an arena runs no destructors");
    static_assert(alignof(T) <= kAlignment);
    return {static_cast<T*>(take(bytes_for<T>(count))), static_cast<std::size_t>(count)};
  }
  template <class S>
  MatrixMap<S> matrix(Index rows, Index cols) {
    return {array<S>(rows * cols).data(), rows, cols};
  }
  template <class S>
  VectorMap<S> vector(Index size) {
    return {array<S>(size).data(), size};
  }

  /// Takes everything back, and keeps the memory.
  void reset() { position_ = {buffer_}; }
  /// The bytes in use now.
  std::size_t used() const { return position_.used; }
  /// The most bytes that were in use at once. An aligned buffer of this size would have sufficed.
  std::size_t peak() const { return peak_; }

  /// Takes back, when it ends, whatever was handed out during its life.
  class Scope {
   public:
    explicit Scope(Arena& arena) : arena_(arena), start_(arena.position_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { arena_.position_ = start_; }

   private:
    Arena& arena_;
    Position start_;
  };

 private:
  void* take(std::size_t bytes);
  void begin_block(std::size_t bytes);

  std::span<std::byte> buffer_;
  std::vector<Vector<unsigned char>> heap_;
  Position position_ = {buffer_};
  std::size_t peak_ = 0;
};

}  // namespace diffeo
