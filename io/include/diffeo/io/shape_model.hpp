/// @file
/// Shape models as safetensors files.
///
///     DIFFEO_TRY(save_shape_model("growth.safetensors", {fitted.model, MeanCurve{mean.curve}}));
///     DIFFEO_ASSIGN(const SavedShapeModel saved, load_shape_model("growth.safetensors"));
///
/// The metadata have `diffeo.model` = shape, `diffeo.version` = 1, and the options as JSON under
/// `shape`. With c a shape's coordinates (amplitude column by column, level, phase), the tensors
/// are
/// - `mean.vectors`, `mean.times`: the mean's SRV;
/// - `centre`, `directions`: the scores are directions^T (c - centre);
/// - `deviations`, `explained`: of each component;
/// - `base`, `loadings`: base + loadings scores is a function's aligned values, or else the
///   amplitude, and then the warp;
/// - `mean.points`, `mean.point_times`: the mean curve; or `mean.channels`, `mean.joint_weights`:
///   the mean motion, whose skeleton is in the metadata.
#pragma once

#include <variant>

#include "diffeo/io/curves.hpp"
#include "diffeo/io/safetensors.hpp"
#include "diffeo/shape/motion/transform.hpp"
#include "diffeo/shape/statistics/model.hpp"

namespace diffeo::io {

/// The mean in the user's terms, which gives a new shape all that its scores do not.
struct MeanCurve {
  shape::Curve curve;
  CurveColumns columns;
};
struct MeanMotion {
  shape::Motion motion;
  shape::JointWeights joints;
  double size = 1;
};

struct SavedShapeModel {
  shape::ShapeModel model;
  std::variant<MeanCurve, MeanMotion> mean;
};

Result<void> save_shape_model(const Path& path, const SavedShapeModel& saved);
Result<SavedShapeModel> load_shape_model(const Path& path);
Result<Tensors> tensors_of(const SavedShapeModel& saved);
Result<SavedShapeModel> get_shape_model(const Tensors& file);

}  // namespace diffeo::io
