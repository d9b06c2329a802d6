/// @file
/// Where a kind of shape plugs into the workflows. Each kind implements this in a file of its own,
/// as a view of its shapes. Counts, tables and shards are the business of the callers.
#pragma once

#include <memory>

#include "diffeo/workflows/shape_files.hpp"

namespace diffeo::workflows {

class Kind {
 public:
  struct Description {
    std::string_view name;  ///< Plural: "curves".
    Formats shape_formats;
    Formats plot_formats;
  };

  virtual ~Kind() = default;
  virtual Description description() const = 0;
  virtual std::vector<std::string> names() const = 0;

  virtual Result<ShapeAlignment> align(const shape::AlignOptions& options) const = 0;
  virtual Result<ShapePath> interpolate(const shape::InterpolateOptions& options) const = 0;
  virtual Result<Mean> mean(const shape::MeanOptions& options) const = 0;
  /// The shapes must outlive the function.
  virtual Result<shape::PairFunction> pair_distance(const shape::AlignOptions& options) const = 0;
  /// The width for each shape; none for a kind that is never smoothed.
  virtual Result<std::vector<double>> smoothing(const shape::AlignOptions& /*options*/) const {
    return std::vector<double>();
  }

  virtual Picture plot(const ShapeAlignment& match, Medium medium) const = 0;
  virtual Picture plot(const ShapePath& path, Medium medium) const = 0;
  virtual Picture plot(const Mean& mean, Medium medium) const = 0;

  /// These write the shapes of a result: `files.output` and `files.aligned`.
  virtual Result<void> write(const ShapeAlignment& match, const ShapeFiles& files) const = 0;
  virtual Result<Numbered> write(const ShapePath& path, const ShapeFiles& files) const = 0;
  virtual Result<Numbered> write(const Mean& mean, const ShapeFiles& files) const = 0;
};

std::unique_ptr<Kind> curve_kind(const io::Curves& set);
std::unique_ptr<Kind> motion_kind(const Motions& set, const Reading& reading);
std::unique_ptr<Kind> surface_kind(const io::Surfaces& set, const SurfaceOptions& options);

std::unique_ptr<Kind> kind_of(const Shapes& shapes, const SurfaceOptions& surface = {});

/// Refuses the options of surfaces for the other kinds, and one shape where `task` needs several.
Result<void> check_several(const Shapes& shapes, const SurfaceOptions& surface,
                           std::string_view task);

}  // namespace diffeo::workflows
