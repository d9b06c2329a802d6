/// @file
/// The Karcher mean, the shape mu with the least variance (1/N) sum d(mu, shape_k)^2, and the
/// principal components about it. Two steps alternate: align every shape to mu, then move mu to the
/// average of the aligned transforms (Srivastava and Klassen 2016).
///
///     const auto mean = karcher_mean(outlines, {.align = {.closed = true}, .components = 3});
///     draw(mean->curve);
///     draw(mode_curve(*mean, 0, 2.0));  // two standard deviations along the first component
#pragma once

#include <span>
#include <vector>

#include "diffeo/shape/curve/align.hpp"
#include "diffeo/shape/statistics/karcher.hpp"

namespace diffeo::shape {

struct MeanOptions {
  AlignOptions align;  ///< Also the threads and the progress callback.
  Index components = 0;
  int iterations = 50;
  double tolerance = 1e-3;  ///< Stop when an iteration changes the variance by less than this part.
  /// Without `closed` and `rotation`: time the mean so that the Karcher mean of the warps is the
  /// identity. Its features then lie at their typical times.
  bool centre_warps = true;
  /// For open functions of many peaks, with no band or penalty: keep the warps within the band that
  /// the peaks are seen to move in, so that none is matched with a distant one of its height.
  bool find_band = true;
};

Result<void> validate(const MeanOptions& options);

/// The directions in which the aligned transforms vary most. The transform forgets a function's
/// level, so that is one more coordinate: `level_weight` times the height above the mean.
struct Components {
  /// Each is shaped like the mean's vectors. With their entries of `levels`, they are orthonormal.
  std::vector<Matrix<double>> directions;
  Vector<double> levels;
  double level_weight = 0;    ///< 0 where there are no levels.
  Vector<double> deviations;  ///< The standard deviation along each.
  /// The whole variance: the mean's (of arcs, with `scale`), plus that of the levels. It includes
  /// what the mean has no match for, such as a peak that few shapes have.
  double variance = 0;
  Vector<double> explained;  ///< Each one's part of that.
  Matrix<double> scores;     ///< One row per shape, one column per component.
};

struct SequenceMean : KarcherReport {
  Sequence sequence;
  std::vector<Alignment> matches;  ///< Of each shape, as B, to the mean, as A.
  double variance = 0;             ///< The mean squared distance of the matches.
  double penalty = 0;  ///< That of the matches: the option, or what steadies noisy functions.
  double band = 1;     ///< That of the matches: the option, or the one that was found.
  Components components;
};

struct CurveMean : SequenceMean {
  /// At the shapes' average place and size. Its times cover their average span, and are absent if
  /// the shapes have none and its own are even. A closed mean repeats its first point.
  Curve curve;
  std::vector<Curve> aligned;  ///< Each shape as given, placed on the mean, at the mean's times.
};

Result<SequenceMean> karcher_mean(std::span<const Sequence> sequences,
                                  const MeanOptions& options = {});
/// Needs the SRV, since the Q-transform has no inverse.
Result<CurveMean> karcher_mean(std::span<const Curve> curves, const MeanOptions& options = {});

/// The vectors on the segments of `mean` that are nearest to a shape, as its match places it.
Matrix<double> aligned_vectors(const Sequence& mean, const Sequence& shape, const Alignment& match,
                               Transform transform = Transform::srv);
/// How far an aligned function lies above the mean: the median over their samples.
double level_above(const Curve& mean, const Curve& aligned);

/// The mean, moved by so many standard deviations along a component.
Sequence mode_sequence(const SequenceMean& mean, Index component, double deviations);
Curve mode_curve(const CurveMean& mean, Index component, double deviations);

}  // namespace diffeo::shape
