/// @file
/// Samples in and out in the form that a model was trained on.
#pragma once

#include "diffeo/io/flow.hpp"
#include "samples.hpp"

namespace diffeo::cli {

inline constexpr Formats kSampleFormats = ".csv .tsv .txt .npy .bvh .amc";

io::SampleFormat format_of(const Samples& samples);

/// Motions are cut as the model's were, and a table with a header gives its columns by name.
Result<Samples> read_samples_for(const io::SampleFormat& format, const SampleArguments& arguments,
                                 const Context& context);

Result<void> write_samples_of(const io::SampleFormat& format, const Path& path, Matrix<double> rows,
                              int threads);

/// Refuses a motion file or an animation among the outputs, unless the samples are of motions.
Result<void> check_motion_outputs(const io::SampleFormat& format, const Context& context);

/// Draws rows of a motion model: frames as one motion, and of windows a few, evenly chosen.
Result<void> plot_motions(const shape::FeatureLayout& layout, const Path& path,
                          ConstMatrixRef<double> rows, const std::string& row_name);

/// Rows or columns, from 0. Only the JSON has an empty list, or a long one.
void add_positions(Summary& summary, const std::string& name, const std::vector<Index>& positions);

/// Tells which columns training took as rounded, and which rows it left out.
void add_treatment(Summary& summary, const Vector<double>& rounding_steps,
                   const std::vector<Index>& outliers);

/// The error, if there is one, with the name of the input before it.
template <class T>
Result<T> in_inputs(const SampleArguments& arguments, Result<T> result) {
  return arguments.inputs.size() == 1 ? io::in_file(arguments.inputs[0], std::move(result))
                                      : std::move(result);
}

}  // namespace diffeo::cli
