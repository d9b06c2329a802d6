#include "samples.hpp"

#include <algorithm>

#include "diffeo/io/array.hpp"
#include "diffeo/io/motion.hpp"
#include "diffeo/io/table.hpp"
#include "motions/arguments.hpp"

namespace diffeo::cli {
namespace {

Result<Samples> read_motion_samples(const SampleArguments& arguments, const Context& context,
                                    const std::optional<shape::FeatureLayout>& layout) {
  DIFFEO_ASSIGN(const std::vector<shape::Motion> motions,
                io::read_motions(arguments.inputs, arguments.skeleton, context.threads));
  DIFFEO_TRY(context.protect(skeleton_files(arguments.inputs, arguments.skeleton)));
  Samples samples{.layout = layout};
  if (!layout) {
    shape::FeatureOptions options{.frames = arguments.frames, .rate = arguments.rate};
    for (const std::string_view joint : comma_separated(arguments.joints)) {
      options.joints.emplace_back(joint);
    }
    DIFFEO_ASSIGN(samples.layout, shape::feature_layout(motions[0], options));
  }
  DIFFEO_ASSIGN(shape::Features table, shape::features(motions, *samples.layout));
  samples.rows = std::move(table.rows);
  samples.input = std::move(table.motion);
  samples.frame = std::move(table.frame);
  samples.names = shape::angle_names(*samples.layout);
  if (samples.layout->frames > 0) samples.shape = {samples.layout->frames};
  samples.shape.push_back(samples.layout->angle_count());
  return samples;
}

Result<Samples> read_number_samples(const Path& path, int threads) {
  if (io::is_motion_file(path)) return fail(path.string(), ": motions and tables cannot be mixed");
  if (io::extension(path) != ".npy") {
    DIFFEO_ASSIGN(io::Table table, io::read_table(path, threads));
    const Index columns = table.values.cols();
    return Samples{std::move(table.values), {columns}, std::move(table.names)};
  }
  DIFFEO_ASSIGN(const io::Array array, io::read_npy(path));
  if (array.rank() == 0 || array.values.empty()) return fail(path.string(), ": it has no samples");
  if (array.rank() == 1) return Samples{array.matrix(), {1}};
  return Samples{array.matrix(), {array.shape.begin() + 1, array.shape.end()}};
}

}  // namespace

void SampleArguments::declare_skeleton(Options& options) {
  options.heading("Motion files");
  options.input("--skeleton", skeleton, "The ASF file of the AMC files");
}

void SampleArguments::declare(Options& options) {
  declare_skeleton(options);
  options.value("--frames", "F", &frames, "Make each motion's first F frames one sample");
  options.value("--rate", "HZ", &rate, "Frames per second, if not the files' own");
  options.value("--joints", "LIST", &joints, "Whose angles to take, as in lfemur,rfemur");
}

Result<void> SampleArguments::validate() const {
  if (frames < 0) return fail("--frames is ", frames, "; it must be positive");
  if (!(rate >= 0)) return fail("--rate is ", rate, "; it must be positive");
  const bool motions = std::ranges::any_of(inputs, io::is_motion_file);
  if (!motions && (frames > 0 || rate > 0 || !joints.empty() || !skeleton.empty())) {
    return fail("--frames, --rate, --joints and --skeleton are for .amc and .bvh files");
  }
  return {};
}

Result<Samples> read_samples(const SampleArguments& arguments, const Context& context,
                             const std::optional<shape::FeatureLayout>& layout) {
  const std::vector<Path>& inputs = arguments.inputs;
  if (io::is_motion_file(inputs[0])) return read_motion_samples(arguments, context, layout);

  std::vector<Samples> parts(inputs.size());
  Index count = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    DIFFEO_ASSIGN(parts[i], read_number_samples(inputs[i], context.threads));
    if (parts[i].shape != parts[0].shape || parts[i].names != parts[0].names) {
      return fail(inputs[i].string(), ": its columns differ from those of ", inputs[0].string());
    }
    count += parts[i].rows.rows();
  }
  Samples all = std::move(parts[0]);
  Index row = all.rows.rows();
  all.rows.conservativeResize(count, Eigen::NoChange);
  for (std::size_t i = 1; i < parts.size(); row += parts[i++].rows.rows()) {
    all.rows.middleRows(row, parts[i].rows.rows()) = parts[i].rows;
  }
  return all;
}

Result<void> write_samples(const Path& path, const Samples& samples, int threads) {
  if (io::is_motion_file(path)) {
    if (!samples.layout) return fail(path.string(), ": these samples are not of motions");
    return io::write_motion(path, shape::motion_of_features(samples.rows, *samples.layout));
  }
  if (io::extension(path) == ".npy") {
    std::vector<Index> shape = {samples.rows.rows()};
    shape.insert(shape.end(), samples.shape.begin(), samples.shape.end());
    return io::write_npy(path, io::to_array(samples.rows, shape));
  }
  io::Table table{.values = samples.rows};
  const Index width = std::ssize(samples.names);
  for (Index column = 0; width > 0 && column < samples.rows.cols(); ++column) {
    table.names.push_back(samples.names[column % width]);
    if (width < samples.rows.cols()) table.names.back() += '@' + std::to_string(column / width);
  }
  return io::write_table(path, table, threads);
}

}  // namespace diffeo::cli
