/// @file
/// The moves of the grid search. A move goes straight across a segments of A and b of B, with a and
/// b coprime. It crosses a + b - 1 cells, always in the same fractions, so its gain is a fixed
/// weighted sum of entries of the Gram matrix. The compiler works the weights out.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "diffeo/core/simd.hpp"

namespace diffeo::shape {

inline constexpr int kStencilDepth = 16;

/// One cell of a move, counted back from the move's last cell.
struct Term {
  std::uint8_t rows_back = 0;
  std::uint8_t columns_back = 0;
  float weight = 0;  ///< sqrt(alpha beta).
};

struct Move {
  int a = 0;
  int b = 0;
  int first_term = 0;
  int end_term = 0;
};

/// Ordered by max(a, b), so that the moves up to any depth come first.
struct Stencil {
  std::array<Move, 159> moves;
  std::array<Term, 2429> terms;
  std::array<int, kStencilDepth + 1> moves_up_to{};
};

/// Heron's method, since std::sqrt is not constexpr.
constexpr double constant_sqrt(double x) {
  double root = x;
  for (int step = 0; step < 12; ++step) root = (root + x / root) / 2;
  return root;
}

constexpr Stencil make_stencil() {
  Stencil stencil;
  int moves = 0;
  int terms = 0;
  const auto add_move = [&](int a, int b) {
    stencil.moves[moves++] = {a, b, terms, terms + a + b - 1};
    const double root = constant_sqrt(a * b);
    // Measure the move in a b equal units: a row then lasts b of them, and a column a.
    for (int unit = 0; unit < a * b;) {
      const int next = std::min((unit / b + 1) * b, (unit / a + 1) * a);
      stencil.terms[terms++] = {static_cast<std::uint8_t>(unit / b),
                                static_cast<std::uint8_t>(unit / a),
                                static_cast<float>((next - unit) / root)};
      unit = next;
    }
  };
  for (int depth = 1; depth <= kStencilDepth; ++depth) {
    for (int other = depth; other >= 1; --other) {
      if (std::gcd(depth, other) != 1) continue;
      add_move(depth, other);
      if (other != depth) add_move(other, depth);
    }
    stencil.moves_up_to[depth] = moves;
  }
  return stencil;
}

inline constexpr Stencil kStencil = make_stencil();
static_assert(kStencil.moves.back().end_term == std::ssize(kStencil.terms));

/// The gain at a node that no path reaches.
inline constexpr float kUnreached = -1e30F;

/// The gain of the paths that end with `move` at place j of the newest row. `value[k]` and
/// `gram[k]` point to the rows k back, in which neighbouring nodes lie `stride` apart.
template <class Values, class Grams>
[[gnu::always_inline]] inline Pack<float> gain_after(const Move& move, const Values& value,
                                                     const Grams& gram, Index j, Index stride) {
  Pack<float> gain = load(value[move.a] + j - move.b * stride);
#pragma GCC unroll 16
  for (int k = move.first_term; k < move.end_term; ++k) {
    const Term& term = kStencil.terms[k];
    gain += term.weight * load(gram[term.rows_back] + j - term.columns_back * stride);
  }
  return gain;
}

}  // namespace diffeo::shape
