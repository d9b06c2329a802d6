/// @file
/// The DATA of the commands that take samples: tables, arrays whose first axis counts the samples,
/// or motion files, which become rows of joint angles.
///
///     DIFFEO_ASSIGN(const Samples data, read_samples(arguments_, context));
#pragma once

#include <optional>

#include "command.hpp"
#include "diffeo/shape/motion/features.hpp"

namespace diffeo::cli {

struct SampleArguments {
  /// Declares --skeleton, for a command whose model fixes the rest. The inputs are not declared.
  void declare_skeleton(Options& options);
  /// Declares --skeleton, --frames, --rate and --joints.
  void declare(Options& options);
  Result<void> validate() const;

  std::vector<Path> inputs;
  Path skeleton;
  Index frames = 0;
  double rate = 0;
  std::string joints;
};

struct Samples {
  Matrix<double> rows;             ///< One sample in each, flattened with the last axis fastest.
  std::vector<Index> shape;        ///< Of one sample: {columns}, or {frames, angles}, ...
  std::vector<std::string> names;  ///< Of the entries along the last axis, or none.

  /// For motion files only: what the columns mean, and each row's place among the inputs and its
  /// frame, from 0.
  std::optional<shape::FeatureLayout> layout;
  std::vector<Index> input;
  std::vector<Index> frame;
};

/// Several tables or arrays follow one another. Motions are cut as `layout` says, which comes from
/// a model; without one, as the arguments say.
Result<Samples> read_samples(const SampleArguments& arguments, const Context& context,
                             const std::optional<shape::FeatureLayout>& layout = {});

/// Writes the rows as a table, as an array of count x shape or, with a layout, as one motion.
Result<void> write_samples(const Path& path, const Samples& samples, int threads);

}  // namespace diffeo::cli
