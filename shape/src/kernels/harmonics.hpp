/// @file
/// sin(n a) and cos(n a) for n = 1, 2, ... from one sine and cosine. Both obey Chebyshev's
/// recurrence, h_n+1 = 2 cos(a) h_n - h_n-1.
#pragma once

#include "diffeo/core/elementary.hpp"

namespace diffeo::shape {
inline namespace DIFFEO_INSTRUCTION_SET {

using Doubles = Pack<double>;
inline constexpr Index kDoubleLanes = kLanes<double>;

struct Harmonics {
  /// Starts at n = 1. The recurrence is linear, so it can carry a factor on either for free.
  Harmonics(Doubles sin_a, Doubles cos_a, Doubles sin_factor = splat(1.0),
            Doubles cos_factor = splat(1.0))
      : sin(sin_factor * sin_a),
        cos(cos_factor * cos_a),
        twice_cos_(2 * cos_a),
        previous_cos_(cos_factor) {}

  void advance() {
    previous_sin_ = std::exchange(sin, twice_cos_ * sin - previous_sin_);
    previous_cos_ = std::exchange(cos, twice_cos_ * cos - previous_cos_);
  }

  Doubles sin, cos;

 private:
  Doubles twice_cos_;
  Doubles previous_sin_ = splat(0.0);
  Doubles previous_cos_;
};

/// Adds to, or overwrites, one Pack of an adjoint.
inline void put(double* adjoint, Doubles value, bool add) {
  store(adjoint, add ? load(adjoint) + value : value);
}

}  // namespace DIFFEO_INSTRUCTION_SET
}  // namespace diffeo::shape
