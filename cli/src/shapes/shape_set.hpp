/// @file
/// Where a kind of shape (curves, motions, surfaces) plugs into align, interpolate, distances and
/// mean. A kind implements ShapeSet in a file of its own, and `read_shapes` picks it by the inputs.
/// Options, checks, shards and the distance matrix's files are the commands' business.
#pragma once

#include "command.hpp"
#include "diffeo/shape/statistics/distances.hpp"
#include "diffeo/shape/statistics/interpolate.hpp"
#include "diffeo/shape/statistics/mean.hpp"
#include "shapes/surface_arguments.hpp"

namespace diffeo::cli {

/// What any kind can write. Each kind takes some of these, and says which.
inline constexpr Formats kShapeFormats = ".csv .tsv .txt .npy .amc .bvh .png .pgm .obj";
inline constexpr Formats kPlotFormats = ".svg .png .html";

/// The arguments that the four commands share.
struct ShapeArguments {
  /// Declares all but the inputs.
  void declare(Options& options);

  std::vector<Path> inputs;
  bool pair = false;  ///< Each input is one shape. Otherwise an array's first axis counts shapes.
  bool has_rounds = false;  ///< --iterations counts the command's rounds, not the method's steps.
  shape::AlignOptions align;
  SurfaceArguments surface;
  bool each_column = false;
  Path skeleton;
  std::string joints;
};

/// The files that the user asks for. The other paths are empty.
struct ShapeOutputs {
  Path output;
  Path warp;
  Path aligned;
  Path scores;
  Path plot;
};

/// Shapes of one kind that have been read. Each operation times its library call with
/// `context.timed`, writes the outputs, and returns the summary; results.hpp has the shared parts.
class ShapeSet {
 public:
  struct Kind {
    std::string_view name;  ///< Plural: "curves".
    Formats shape_formats;  ///< For -o and --aligned.
    Formats plot_formats;
  };

  virtual ~ShapeSet() = default;
  virtual Kind kind() const = 0;
  /// One for each shape.
  virtual std::vector<std::string> names() const = 0;
  /// The files that were read besides the inputs, such as skeletons.
  virtual std::vector<Path> other_files() const { return {}; }

  /// These two have exactly two shapes.
  virtual Result<Summary> align(const shape::AlignOptions& options, const ShapeOutputs& outputs,
                                Context& context) const = 0;
  virtual Result<Summary> interpolate(const shape::InterpolateOptions& options,
                                      const ShapeOutputs& outputs, Context& context) const = 0;

  /// This one only prepares the shapes.
  virtual Result<shape::PairFunction> pair_distance(const shape::AlignOptions& options) const = 0;

  virtual Result<Summary> mean(const shape::MeanOptions& options, const ShapeOutputs& outputs,
                               Context& context) const = 0;
};

using ShapeSetResult = Result<std::unique_ptr<ShapeSet>>;

/// Reads the inputs, and checks that their kind can be written to the outputs.
ShapeSetResult read_shapes(const ShapeArguments& arguments, const ShapeOutputs& outputs,
                           const Context& context);

/// Whether the first input is an image, or an array that has an axis more than curves would.
bool holds_surfaces(const ShapeArguments& arguments);
ShapeSetResult read_surface_set(const ShapeArguments& arguments, const Context& context);
ShapeSetResult read_motion_set(const ShapeArguments& arguments, const Context& context);
ShapeSetResult read_curve_set(const ShapeArguments& arguments, const Context& context);

}  // namespace diffeo::cli
