/// @file
/// The arithmetic of one layer on the square, for one Pack of points. The field along x is
///
///     u(x, y) = sum_k sin(k pi x) A_k(y),    A_k(y) = sum_j C_jk T_j(y),
///
/// a small matrix product between two tables of waves. The field along y swaps x and y, so the
/// code speaks of the directions *along* and *across* a field.
#pragma once

#include <numbers>

#include "kernels/harmonics.hpp"
#include "kernels/warp_layers.hpp"

namespace diffeo::shape {
inline namespace DIFFEO_INSTRUCTION_SET {

/// A wave and its two derivatives.
struct WaveJet {
  Doubles value, slope, bend;
};

/// One component of a layer's field, with its derivatives along (a) and across (c).
struct FieldJet {
  Doubles value, a, c, aa, ac, cc;
};

/// The waves of a basis, at one coordinate of a Pack of points.
class WaveTable {
 public:
  void fill(const SquareField& field, packed::SinCos<Doubles> of_pi_x) {
    Harmonics harmonic(of_pi_x.sin, of_pi_x.cos);
    harmonics_[0] = {splat(0.0), splat(1.0)};
    for (Index m = 1; m <= 2 * field.frequency; ++m, harmonic.advance()) {
      harmonics_[m] = {harmonic.sin, harmonic.cos};
    }
    WaveJet* jet = waves;
    for (const Wave wave : field.waves) *jet++ = (*this)(wave);
  }

  WaveJet operator()(Wave wave) const {
    const double omega = std::numbers::pi * wave.multiple;
    const auto& [sin, cos] = harmonics_[wave.multiple];
    if (wave.is_sine) return {sin, omega * cos, -omega * omega * sin};
    return {cos, -omega * sin, -omega * omega * cos};
  }

  /// The sine in column k of the coefficients.
  WaveJet sine(Index k) const { return (*this)({static_cast<int>(k + 1), true}); }

  WaveJet waves[2 * kMaxFrequency + 2];  ///< The T_j.

 private:
  packed::SinCos<Doubles> harmonics_[2 * kMaxFrequency + 1];
};

/// Calls body(k, width) for groups of columns that cover 0, ..., count - 1. Columns in a group
/// share their loads from the table; the width is a compile-time constant.
template <class Body>
[[gnu::always_inline]] inline void for_column_groups(Index count, Body body) {
  Index k = 0;
  for (; k + 4 <= count; k += 4) body(k, std::integral_constant<int, 4>{});
  for (; k + 2 <= count; k += 2) body(k, std::integral_constant<int, 2>{});
  if (k < count) body(k, std::integral_constant<int, 1>{});
}

/// The field with the coefficients `c`, a matrix of `rows` by `cols`. Without kSecondOrder, the
/// second derivatives are left at zero.
template <bool kSecondOrder>
FieldJet field_jet(const double* c, Index rows, Index cols, const WaveTable& along,
                   const WaveTable& across) {
  FieldJet u{};
  for_column_groups(cols, [&](Index k, auto group) {
    constexpr int width = decltype(group)::value;
    WaveJet sums[width] = {};
    for (Index j = 0; j < rows; ++j) {
      const WaveJet& wave = across.waves[j];
      for (int n = 0; n < width; ++n) {
        const double coefficient = c[(k + n) * rows + j];
        sums[n].value += coefficient * wave.value;
        sums[n].slope += coefficient * wave.slope;
        if constexpr (kSecondOrder) sums[n].bend += coefficient * wave.bend;
      }
    }
#pragma GCC unroll 4
    for (int n = 0; n < width; ++n) {
      const WaveJet sine = along.sine(k + n);
      u.value += sine.value * sums[n].value;
      u.a += sine.slope * sums[n].value;
      u.c += sine.value * sums[n].slope;
      if constexpr (kSecondOrder) {
        u.aa += sine.bend * sums[n].value;
        u.ac += sine.slope * sums[n].slope;
        u.cc += sine.value * sums[n].bend;
      }
    }
  });
  return u;
}

/// Adds to the adjoint of each coefficient, lane by lane, given those of the field's value and of
/// its derivatives along and across.
inline void field_pullback(Doubles* c_bar, Index rows, Index cols, const WaveTable& along,
                           const WaveTable& across, Doubles value_bar, Doubles a_bar,
                           Doubles across_bar) {
  for_column_groups(cols, [&](Index k, auto group) {
    constexpr int width = decltype(group)::value;
    Doubles of_value[width], of_slope[width];
#pragma GCC unroll 4
    for (int n = 0; n < width; ++n) {
      const WaveJet sine = along.sine(k + n);
      of_value[n] = value_bar * sine.value + a_bar * sine.slope;
      of_slope[n] = across_bar * sine.value;
    }
    for (Index j = 0; j < rows; ++j) {
      const Doubles value = across.waves[j].value;
      const Doubles slope = across.waves[j].slope;
      for (int n = 0; n < width; ++n) {
        Doubles& sum = c_bar[(k + n) * rows + j];
        sum = sum + of_value[n] * value + of_slope[n] * slope;
      }
    }
  });
}

}  // namespace DIFFEO_INSTRUCTION_SET
}  // namespace diffeo::shape
