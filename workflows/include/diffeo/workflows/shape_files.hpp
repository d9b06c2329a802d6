/// @file
/// Shapes of any kind from files, and the results of shapes.hpp to files.
///
///     const ShapeFiles files{.output = "mean.csv", .plot = "mean.svg"};
///     DIFFEO_ASSIGN(const Shapes shapes, read_shapes(paths));
///     DIFFEO_TRY(check_files(shapes, files));  // before the work, not after it
///     DIFFEO_ASSIGN(const Mean found, mean(shapes));
///     DIFFEO_TRY(write(shapes, found, files));
#pragma once

#include "diffeo/workflows/shapes.hpp"

namespace diffeo::workflows {

/// What any kind can be written as. Each kind takes some of these.
inline constexpr Formats kShapeFormats = ".csv .tsv .txt .npy .amc .bvh .png .pgm .obj";
inline constexpr Formats kPlotFormats = ".svg .png .html";

struct ShapeInputs {
  bool pair = false;  ///< Each file is one shape. Otherwise an array's first axis counts shapes.
  shape::JointWeights joints;
  Path joint_map;      ///< Pairs of joints, which overrule the matching of rigs.
  bool whole = false;  ///< Match all of each take, and not the part that they share.
};

/// The first file decides the kind.
Result<Shapes> read_shapes(std::span<const Path> paths, const ReadOptions& options = {},
                           const ShapeInputs& inputs = {});

/// What a file would hold, in memory.
struct Input {
  std::string name;
  std::variant<io::Array, io::Frame, shape::Curve, shape::Motion> data;
};

/// As if they were files. A curve is taken as it is, and so is a motion.
Result<Shapes> shapes_of(std::vector<Input> data, const ReadOptions& options,
                         const ShapeInputs& inputs = {});

/// Where the parts of a result go. Those with an empty path are left out.
struct ShapeFiles {
  Path output;  ///< A path's shapes, or the mean.
  Path warp;
  Path aligned;
  Path scores;
  Path plot;
  int threads = 0;
};

/// Whether this kind of shape can be written to the files, and none would replace an input.
Result<void> check_files(const Shapes& shapes, const ShapeFiles& files);

/// Motions also get a numbered file each, beside the one that plays them all. Those are returned.
using Numbered = std::vector<std::string>;
Result<void> write(const Shapes& pair, const ShapeAlignment& match, const ShapeFiles& files);
Result<Numbered> write(const Shapes& pair, const ShapePath& path, const ShapeFiles& files);
Result<Numbered> write(const Shapes& shapes, const Mean& mean, const ShapeFiles& files);

}  // namespace diffeo::workflows
