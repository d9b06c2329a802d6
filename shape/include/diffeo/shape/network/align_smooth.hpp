/// @file
/// The methods `network` and `gradient` for curves. `align` runs them on the splines through the
/// samples. `align_functions` runs them on formulas, and returns the smooth warp too:
///
///     const CurveFunction b = [](Taylor t) { return std::array{cos(t), sin(2 * t)}; };
///     const CurveFunction a = [](Taylor t) { return std::array{cos(t * t), sin(2 * t * t)}; };
///     const auto match = align_functions(a, b, {.method = Method::network});
///     const Matrix<double> phi = match->network(times);
#pragma once

#include <array>

#include "diffeo/shape/curve/solver.hpp"
#include "diffeo/shape/network/network.hpp"
#include "diffeo/shape/network/smooth_shape.hpp"
#include "diffeo/shape/network/taylor.hpp"

namespace diffeo::shape {

inline constexpr int kMaxSines = 256;

/// A curve on [0, 1], from any function that maps a Taylor to an array of them. Several threads
/// may call the function at once.
class CurveFunction {
 public:
  template <std::invocable<Taylor> F>
  CurveFunction(F function) {
    constexpr Index d = std::tuple_size_v<std::invoke_result_t<F, Taylor>>;
    // The loop stands here so that the compiler can inline the function into it.
    shape_ = {d, [function](ConstMatrixRef<double> at, MatrixRef<double> position,
                            MatrixRef<double> velocity) {
                for (Index k = 0; k < at.rows(); ++k) {
                  const auto point = function(Taylor(at(k, 0), 1));
                  for (Index c = 0; c < d; ++c) {
                    position(k, c) = point[c].value;
                    position(k, d + c) = velocity(k, c) = point[c].u;
                    velocity(k, d + c) = point[c].uu;
                  }
                }
              }};
  }

  /// The points at `count` evenly spaced times.
  Curve sample(Index count) const;
  SmoothShape smooth() const { return shape_; }

 private:
  SmoothShape shape_;
};

struct SmoothAlignment : Alignment {
  /// The warp as a smooth map: `warp` is this, plus warp.start(), at its knots.
  Network network;
};

/// The method is `gradient` if the options say so, and otherwise `network`. The distance is that
/// of the polylines through `samples` points (1,024 by default), and the loss that of the
/// functions.
Result<SmoothAlignment> align_functions(const CurveFunction& a, const CurveFunction& b,
                                        const AlignOptions& options = {});

/// The Solver for both methods.
Result<Solution> solve_smoothly(const OpenProblem& problem, const AlignOptions& options);

}  // namespace diffeo::shape
