/// @file
/// The options of the tasks on shapes, as every front end offers them, and what they imply.
///
///     declare(options, align, surface);  // then the user sets them
///     align = completed(align);
///     DIFFEO_TRY(settle(options, pair, align, surface));
#pragma once

#include <utility>

#include "diffeo/workflows/models.hpp"
#include "diffeo/workflows/options.hpp"
#include "diffeo/workflows/studies.hpp"
#include "diffeo/workflows/warps.hpp"

namespace diffeo::workflows {

/// The options of `align`. A pair of shapes may also have a file of landmarks.
void declare(Options& options, shape::AlignOptions& align, SurfaceOptions& surface,
             Path* landmarks = nullptr);

/// With what one option implies for another.
shape::AlignOptions completed(shape::AlignOptions align);

/// Refuses what was typed but would have no effect on these shapes, and tells surfaces which of
/// their own defaults were overruled. With `has_rounds`, `iterations` counts those of the task.
Result<void> settle(const Options& typed, const Shapes& shapes, const shape::AlignOptions& align,
                    SurfaceOptions& surface, bool has_rounds = false);

/// Takes the option `iterations` for the rounds of a task, and not for the steps of the method.
template <class Task>
Task with_rounds(Task task) {
  if (task.align.iterations > 0) task.iterations = std::exchange(task.align.iterations, 0);
  return task;
}

/// `mean` with these options of each alignment. A band that was typed stands, even if it is 1.
shape::MeanOptions mean_options(const Options& typed, const shape::AlignOptions& align,
                                shape::MeanOptions mean = {});

struct InputSettings : ShapeInputs {
  /// Sets `joints` from the words.
  Result<void> weigh_joints();

  std::vector<std::string> joint_words;  ///< NAME or NAME=WEIGHT.
};
void declare(Options& options, InputSettings& inputs);

/// But for those of `align`.
void declare(Options& options, shape::InterpolateOptions& path);
/// The path that `automatic` stands for. One that these shapes do not have is refused.
Result<shape::Path> path_for(const Shapes& pair, shape::Path asked);

struct MeanSettings {
  shape::MeanOptions mean;
  shape::Path path = shape::Path::aligned;
  Index components = 0;
  std::optional<shape::Pca> pca;
};
void declare(Options& options, MeanSettings& settings);
Result<void> validate(const MeanSettings& settings);

struct Averaged {
  Mean mean;
  std::optional<Modelled> modelled;  ///< With components.
};
Result<Averaged> average(const Options& typed, const Shapes& shapes, const MeanSettings& settings,
                         const shape::AlignOptions& align, const SurfaceOptions& surface);

struct NearestSettings {
  Index count = 1;
  View view = View::automatic;
  bool all_pairs = false;
};
void declare(Options& options, NearestSettings& settings);

void declare(Options& options, shape::CompareOptions& test);
void declare(Options& options, WarpOptions& warp);

}  // namespace diffeo::workflows
