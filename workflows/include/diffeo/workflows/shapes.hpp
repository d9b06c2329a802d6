/// @file
/// Alignment, paths and means, for shapes of whichever kind a user has.
///
///     const Shapes outlines = shapes_of(curves);  // or read_shapes(paths)
///     DIFFEO_ASSIGN(const Mean found, mean(outlines, {.align = {.closed = true}}));
///     use(std::get<shape::CurveMean>(found).curve, warps_in_time(outlines, found));
///
/// Each result holds the type of the shapes' kind. An option of another kind is an error.
#pragma once

#include "diffeo/io/curves.hpp"
#include "diffeo/io/surfaces.hpp"
#include "diffeo/io/table.hpp"
#include "diffeo/shape/motion/statistics.hpp"
#include "diffeo/shape/surface/mean.hpp"
#include "diffeo/workflows/choices.hpp"
#include "diffeo/workflows/picture.hpp"
#include "diffeo/workflows/reading.hpp"

namespace diffeo::workflows {

struct Motions {
  std::vector<shape::Motion> motions;
  shape::JointWeights joints;  ///< Those that count; empty for the usual ones.
  shape::Extent extent = shape::Extent::shared;
};

struct Shapes {
  /// One for each shape.
  std::vector<std::string> names() const;
  Index size() const { return std::ssize(names()); }
  /// "curves", "motions", "surfaces" or "images".
  std::string_view kind() const;

  std::variant<io::Curves, Motions, io::Surfaces> set;
  Reading reading;
  std::vector<std::string> labels;  ///< Each shape's class, empty if it has none; or none at all.
};

/// Curves that are named 0, 1, ...
Shapes shapes_of(std::vector<shape::Curve> curves);
/// Those that io::curves_of made of a data frame or an array.
Shapes shapes_of(io::Curves set);

/// What surfaces and images take besides the options of curves. They have defaults of their own, so
/// only what is set here overrides those.
struct SurfaceOptions {
  std::optional<shape::Method> method;
  std::optional<shape::Projection> projection;
  std::optional<shape::Boundary> boundary;
  int grid = 0;
  bool plain = false;  ///< The paper's procedure.
  std::optional<shape::ImageLoss> loss;
};

/// The option `samples` for surfaces and images, which take it before anything else: each gets
/// side x side points. Other shapes, and a side of 0, change nothing.
Result<void> resample_surfaces(Shapes& shapes, Index side);

struct SurfacePath {
  std::vector<shape::SurfaceGrid> grids;
  std::optional<shape::SurfaceAlignment> match;  ///< The linear path has none.
};

using ShapeAlignment = std::variant<shape::Alignment, shape::SurfaceAlignment>;
using ShapePath = std::variant<shape::Interpolation, shape::MotionPath, SurfacePath>;
using Mean = std::variant<shape::CurveMean, shape::MotionMean, shape::SurfaceMean>;

/// These two take exactly two shapes. Surfaces have no geodesic, and take the aligned path for it.
Result<ShapeAlignment> align(const Shapes& pair, const shape::AlignOptions& options = {},
                             const SurfaceOptions& surface = {});
Result<ShapePath> interpolate(const Shapes& pair, const shape::InterpolateOptions& options = {},
                              const SurfaceOptions& surface = {});

/// Of two shapes or more.
Result<Mean> mean(const Shapes& shapes, const shape::MeanOptions& options = {},
                  const SurfaceOptions& surface = {});

/// The part that the means of curves and of motions share; null for surfaces.
const shape::SequenceMean* sequence_mean(const Mean& mean);

/// From the mean to each shape.
std::vector<double> distances_to(const Mean& mean);

/// For curves and motions, a column for each shape: its time that matches each time of the mean.
/// Open curves with times keep their unit; all else is in unit time.
io::Table warps_in_time(const Shapes& shapes, const Mean& mean);

/// A row for each shape, with its name and its score on each component.
io::Table score_table(const Shapes& shapes, Matrix<double> scores);

Picture plot(const Shapes& pair, const ShapeAlignment& match, Medium medium = Medium::figure);
Picture plot(const Shapes& pair, const ShapePath& path, Medium medium = Medium::figure);
Picture plot(const Shapes& shapes, const Mean& mean, Medium medium = Medium::figure);

inline constexpr Choice<shape::Method> kMethods[] = {
    {"dp", shape::Method::dp},
    {"network", shape::Method::network},
    {"gradient", shape::Method::gradient},
    {"greedy", shape::Method::greedy},
    {"value-iteration", shape::Method::value_iteration},
    {"q-learning", shape::Method::q_learning},
    {"dqn", shape::Method::dqn}};
inline constexpr Choice<shape::Direction> kDirections[] = {
    {"automatic", shape::Direction::automatic},
    {"keep", shape::Direction::keep},
    {"best", shape::Direction::best}};
inline constexpr Choice<shape::Transform> kTransforms[] = {{"srv", shape::Transform::srv},
                                                           {"q", shape::Transform::q}};
inline constexpr Choice<shape::Init> kInits[] = {{"dp", shape::Init::dp},
                                                 {"identity", shape::Init::identity}};
inline constexpr Choice<shape::Projection> kProjections[] = {
    {"differentiated", shape::Projection::differentiated},
    {"between-steps", shape::Projection::between_steps}};
inline constexpr Choice<shape::Path> kShapePaths[] = {{"automatic", shape::Path::automatic},
                                                      {"geodesic", shape::Path::geodesic},
                                                      {"aligned", shape::Path::aligned},
                                                      {"linear", shape::Path::linear}};
inline constexpr Choice<std::optional<shape::ImageLoss>> kImageLosses[] = {
    {"automatic", std::nullopt},
    {"elastic", shape::ImageLoss::elastic},
    {"pattern", shape::ImageLoss::pattern}};
inline constexpr Choice<std::optional<shape::Boundary>> kBoundaries[] = {
    {"automatic", std::nullopt},
    {"free", shape::Boundary::free},
    {"paired", shape::Boundary::paired},
    {"fixed", shape::Boundary::fixed}};

}  // namespace diffeo::workflows
