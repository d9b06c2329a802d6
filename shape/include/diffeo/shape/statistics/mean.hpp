/// @file
/// The Karcher mean, the shape mu with the least variance (1/N) sum d(mu, shape_k)^2, and the
/// principal components about it. Two steps alternate: align every shape to mu, then move mu to the
/// average of the aligned transforms.
///
///     const auto mean = karcher_mean(outlines, {.align = {.closed = true}, .components = 3});
///     draw(mean->curve);
///     draw(mode_curve(*mean, 0, 2.0));  // two standard deviations along the first component
#pragma once

#include <span>
#include <vector>

#include "diffeo/shape/curve/align.hpp"

namespace diffeo::shape {

struct MeanOptions {
  AlignOptions align;  ///< Also the threads and the progress callback.
  Index components = 0;
  int iterations = 50;
  double tolerance = 1e-3;  ///< Stop when an iteration lowers the variance by less than this part.
  /// Without `closed` and `rotation`: retime the mean so that the warps average to the identity,
  /// within about half a sample step. Its features then lie at their average times, as functions of
  /// a meaningful time need.
  bool centre_warps = true;
};

Result<void> validate(const MeanOptions& options);

/// The directions in which the aligned transforms vary most.
struct Components {
  std::vector<Matrix<double>> directions;  ///< Orthonormal; each is shaped like the mean's vectors.
  Vector<double> deviations;               ///< The standard deviation along each.
  Vector<double> explained;                ///< Each one's part of the total variance.
  Matrix<double> scores;                   ///< One row per shape, one column per component.
};

struct SequenceMean {
  Sequence sequence;
  std::vector<Alignment> matches;  ///< Of each shape, as B, to the mean, as A.
  double variance = 0;             ///< The mean squared distance of the matches.
  Index iterations = 0;
  bool converged = false;
  std::vector<double> history;  ///< The variance at the start and after each iteration.
  Components components;
};

struct CurveMean : SequenceMean {
  /// At the shapes' average place and size. It has times if they all do, over their average span.
  /// A closed mean repeats its first point.
  Curve curve;
  std::vector<Curve> aligned;  ///< Each shape placed on the mean, at the mean's sample times.
};

Result<SequenceMean> karcher_mean(std::span<const Sequence> sequences,
                                  const MeanOptions& options = {});
/// Needs the SRV, since the Q-transform has no inverse.
Result<CurveMean> karcher_mean(std::span<const Curve> curves, const MeanOptions& options = {});

/// The mean, moved by so many standard deviations along a component.
Sequence mode_sequence(const SequenceMean& mean, Index component, double deviations);
Curve mode_curve(const CurveMean& mean, Index component, double deviations);

}  // namespace diffeo::shape
