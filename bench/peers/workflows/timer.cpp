// Times a workflow on data that it has read already, for compare_python.py. It prints the least
// seconds of a call, on one thread.
//
//     workflow_timer BUDGET TASK KIND FILE...
//
// KIND is open, closed, images, or the file of a model or a warp.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>

#include "diffeo/flows/sample.hpp"
#include "diffeo/workflows/clusters.hpp"
#include "diffeo/workflows/distances.hpp"
#include "diffeo/workflows/models.hpp"
#include "diffeo/workflows/parts.hpp"
#include "diffeo/workflows/shape_settings.hpp"
#include "diffeo/workflows/warps.hpp"

namespace {

using namespace diffeo;
using namespace diffeo::workflows;
using Tasks = std::map<std::string, std::function<bool()>>;

template <class T>
T checked(Result<T> result) {
  if (result) return *std::move(result);
  std::fprintf(stderr, "%s\n", result.error().message.c_str());
  std::exit(1);
}

Tasks shape_tasks(const std::string& task, const std::string& kind, std::span<const Path> files) {
  const ReadOptions read{.as = kind == "images" ? io::ArraysAs::images : io::ArraysAs::automatic};
  Shapes shapes = checked(read_shapes(files, read, {.pair = files.size() == 2}));
  for (Index k = 0; task == "compare" && k < shapes.size(); ++k) {
    shapes.labels.push_back(std::to_string(k % 2));
  }
  const bool closed = kind == "closed";
  const shape::AlignOptions options{
      .closed = closed, .rotation = closed, .scale = closed, .threads = 1};
  return {
      {"align", [=] { return !!align(shapes, options); }},
      {"interpolate", [=] { return !!interpolate(shapes, {options}); }},
      {"find", [=] { return !!find(shapes, {options}); }},
      {"mean", [=] { return !!average({}, shapes, {.components = 3}, options, {}); }},
      {"distances", [=] { return !!checked(DistanceJob::of(shapes, options)).matrix(); }},
      {"nearest", [=] { return !!nearest_others(shapes, {options}); }},
      {"k_means",
       [=] {
         return !!k_means(shapes, {options, 2});
       }},
      {"compare", [=] { return !!compare(shapes, {options}, {.threads = 1}); }},
      {"outliers", [=] { return !!outliers(shapes, options); }},
      {"read", [=] { return !!read_shapes(files, read); }},
  };
}

Tasks density_tasks(const Path& flow, std::span<const Path> files) {
  const io::FlowModel model = checked(io::load_flow(flow));
  const Samples samples = checked(read_samples(files));
  return {
      {"fit", [=] { return !!fit_flow(samples, {.steps = 100, .threads = 1}); }},
      {"cluster", [=] { return !!cluster(samples, {.iterations = 3, .threads = 1}); }},
      {"log_density", [=] { return !!log_density(model.flow, samples.rows, {.threads = 1}); }},
      {"sample", [=] { return !!flows::sample(model.flow, samples.rows.rows(), {.threads = 1}); }},
      {"quantiles",
       [=] {
         const std::array levels = {0.05, 0.5, 0.95};
         return !!flows::quantiles(model.flow, samples.rows, levels, {.threads = 1});
       }},
  };
}

Tasks model_tasks(const Path& file, std::span<const Path> files) {
  const io::SavedShapeModel model = checked(io::load_shape_model(file));
  const Shapes shapes = checked(read_shapes(files));
  const Matrix<double> scores = random_scores(model.model, shapes.size(), 0);
  return {{"project", [=] { return !!project(model, shapes, {.threads = 1}); }},
          {"generate", [=] { return !!generate(model, scores); }}};
}

Tasks warp_tasks(const Path& file, std::span<const Path> files) {
  const shape::SampledWarp warp = checked(io::read_surface_warp(file));
  const io::Picture picture = checked(io::read_pixels(files[0]));
  return {{"warp", [=] { return !!warp_picture(warp, picture, {.threads = 1}); }}};
}

Tasks tasks_for(const std::string& task, const std::string& kind, std::span<const Path> files) {
  if (task == "project" || task == "generate") return model_tasks(kind, files);
  if (task == "warp") return warp_tasks(kind, files);
  if (io::extension(kind) == ".safetensors") return density_tasks(kind, files);
  return shape_tasks(task, kind, files);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 5) return 2;
  const std::vector<Path> files(argv + 4, argv + argc);
  const auto work = tasks_for(argv[2], argv[3], files).at(argv[2]);
  double least = HUGE_VAL;
  for (double left = std::atof(argv[1]); left > 0;) {
    const auto start = std::chrono::steady_clock::now();
    if (!work()) return 1;
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    least = std::min(least, taken.count());
    left -= taken.count();
  }
  std::printf("%.9g\n", least);
}
