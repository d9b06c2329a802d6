#include "flows/model_samples.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "diffeo/io/motion.hpp"
#include "diffeo/io/motion_plot.hpp"
#include "diffeo/io/text.hpp"

namespace diffeo::cli {
namespace {

// Where each of the model's columns is. Of several with one name, the first comes first.
Result<std::vector<Index>> column_order(const std::vector<std::string>& wanted,
                                        const std::vector<std::string>& names) {
  std::multimap<std::string, Index> places;
  for (Index j = 0; j < std::ssize(names); ++j) places.emplace(names[j], j);
  std::vector<Index> order;
  for (const std::string& name : wanted) {
    const auto place = places.lower_bound(name);
    if (place == places.end() || place->first != name) {
      return fail("it lacks the model's column ", io::excerpt(name),
                  "; rename its columns, or remove its header to take them in order");
    }
    order.push_back(place->second);
    places.erase(place);
  }
  return order;
}

}  // namespace

io::SampleFormat format_of(const Samples& samples) {
  return {samples.shape, samples.names, samples.layout};
}

Result<Samples> read_samples_for(const io::SampleFormat& format, const SampleArguments& arguments,
                                 const Context& context) {
  DIFFEO_ASSIGN(Samples samples, read_samples(arguments, context, format.layout));
  const Index size =
      std::reduce(format.shape.begin(), format.shape.end(), Index{1}, std::multiplies());
  if (size == std::ssize(format.names) && samples.rows.cols() == std::ssize(samples.names) &&
      samples.names != format.names) {
    DIFFEO_ASSIGN(const std::vector<Index> order,
                  io::in_file(arguments.inputs[0], column_order(format.names, samples.names)));
    samples.rows = samples.rows(Eigen::seqN(0, samples.rows.rows()), order).eval();
    samples.shape = {size};
    samples.names = format.names;
  }
  const Index columns = samples.rows.cols();
  if (columns != size) {
    return fail(arguments.inputs[0].string(), ": the size of a sample is ", columns,
                "; the model takes ", size);
  }
  if (samples.shape.size() > 1 && format.shape.size() > 1 && samples.shape != format.shape) {
    return fail(arguments.inputs[0].string(), ": a sample is ",
                io::Array{samples.shape}.shape_text(), "; the model takes ",
                io::Array{format.shape}.shape_text());
  }
  return samples;
}

Result<void> write_samples_of(const io::SampleFormat& format, const Path& path, Matrix<double> rows,
                              int threads) {
  return write_samples(path, {std::move(rows), format.shape, format.names, format.layout}, threads);
}

Result<void> check_motion_outputs(const io::SampleFormat& format, const Context& context) {
  for (const Path& path : context.options.paths(Option::Role::output)) {
    if (!format.layout && (io::is_motion_file(path) || io::extension(path) == ".html")) {
      return fail(path.string(),
                  ": this format is for motions, and the model was not trained on any");
    }
  }
  return {};
}

void add_positions(Summary& summary, const std::string& name, const std::vector<Index>& positions) {
  if (positions.empty() || positions.size() > 20) {
    summary.add_detail(name, positions);
  } else {
    summary.add(name, positions);
  }
}

void add_treatment(Summary& summary, const Vector<double>& rounding_steps,
                   const std::vector<Index>& outliers) {
  std::vector<Index> rounded;
  for (Index j = 0; j < rounding_steps.size(); ++j) {
    if (rounding_steps[j] > 0) rounded.push_back(j);
  }
  add_positions(summary, "rounded_columns", rounded);
  summary.add_detail("rounding_steps", rounding_steps);
  add_positions(summary, "outliers", outliers);
  if (!outliers.empty()) summary.add("rows_left_out", outliers.size());
}

Result<void> plot_motions(const shape::FeatureLayout& layout, const Path& path,
                          ConstMatrixRef<double> rows, const std::string& row_name) {
  std::vector<shape::Motion> motions;
  if (layout.frames == 0)
    motions.emplace_back(shape::motion_of_features(rows, layout)).name = row_name + 's';
  const Index shown = layout.frames == 0 ? 0 : std::min<Index>(rows.rows(), 5);
  for (Index i = 0; i < shown; ++i) {
    const Index row = i * (rows.rows() - 1) / std::max<Index>(shown - 1, 1);
    motions.emplace_back(shape::motion_of_features(rows.row(row), layout)).name =
        row_name + ' ' + std::to_string(row);
  }
  return io::write_motion_plot(path, motions);
}

}  // namespace diffeo::cli
