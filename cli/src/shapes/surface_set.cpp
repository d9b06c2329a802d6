// Surfaces and images as a kind of shape.
#include "diffeo/io/array.hpp"
#include "diffeo/io/image.hpp"
#include "diffeo/io/surface_plots.hpp"
#include "diffeo/io/surfaces.hpp"
#include "diffeo/shape/surface/mean.hpp"
#include "diffeo/shape/surface/statistics.hpp"
#include "shapes/results.hpp"

namespace diffeo::cli {
namespace {

/// Surfaces have defaults of their own, so only what the user gave overrides them.
shape::SurfaceAlignOptions surface_options(const ShapeArguments& arguments, const Options& typed) {
  const shape::AlignOptions& shared = arguments.align;
  const SurfaceArguments& own = arguments.surface;
  auto options = own.plain ? shape::SurfaceAlignOptions::paper() : shape::SurfaceAlignOptions{};
  options.transform = shared.transform;
  options.rotation = shared.rotation;
  options.scale = shared.scale;
  options.penalty = shared.penalty;
  options.layers = shared.layers;
  options.frequency = shared.basis;
  if (typed.given("--method")) options.method = shared.method;
  if (typed.given("--projection")) options.projection = shared.projection;
  if (typed.given("--grid")) options.grid = own.grid;
  if (own.boundary != SurfaceArguments::Boundary::automatic) {
    options.boundary = static_cast<shape::Boundary>(static_cast<int>(own.boundary) - 1);
  }
  return options;
}

class SurfaceSet final : public ShapeSet {
 public:
  SurfaceSet(io::Surfaces set, shape::SurfaceAlignOptions options)
      : set_(std::move(set)), options_(std::move(options)) {}

  Kind kind() const override {
    if (images()) return {"images", ".png .pgm .npy .obj", ".svg .png"};
    return {"surfaces", ".npy .obj", ".svg"};
  }
  std::vector<std::string> names() const override { return set_.names; }

  Result<Summary> align(const shape::AlignOptions& shared, const ShapeOutputs& outputs,
                        Context& context) const override {
    DIFFEO_ASSIGN(const auto match,
                  context.timed([&] { return shape::align(a(), b(), with(shared)); }));
    if (!outputs.warp.empty()) {
      DIFFEO_TRY(
          io::write_surface_warp(outputs.warp, match.warp, a().rows(), a().cols(), shared.threads));
    }
    if (!outputs.aligned.empty()) {
      DIFFEO_TRY(
          io::write_surface(outputs.aligned, aligned_surface(a(), b(), match, shared.threads)));
    }
    if (io::is_image_file(outputs.plot)) {
      DIFFEO_TRY(io::write_image(outputs.plot, io::fade_and_morph(a(), b(), match)));
    } else if (!outputs.plot.empty()) {
      DIFFEO_TRY(io::write_svg(outputs.plot, io::plot_alignment(a(), b(), match, set_.names)));
    }

    Summary summary;
    summary.add("method", shape::name(options_.method))
        .add("distance", match.distance)
        .add("initial_distance", match.initial_distance)
        .add("min_jacobian", match.min_jacobian)
        .add_detail("reversed", false);
    if (options_.rotation) summary.add("rotation", Matrix<double>(match.rotation));
    if (options_.scale) summary.add("scale", match.scale);
    add_convergence(summary, match.convergence);
    return summary;
  }

  Result<Summary> interpolate(const shape::InterpolateOptions& options, const ShapeOutputs& outputs,
                              Context& context) const override {
    if (options.path == shape::Path::geodesic && context.options.given("--path")) {
      return fail("--path is geodesic, which ", kind().name,
                  " do not have; take aligned or linear");
    }
    const bool aligned = options.path != shape::Path::linear;
    shape::SurfaceAlignment match;
    if (aligned) {
      DIFFEO_ASSIGN(match,
                    context.timed([&] { return shape::align(a(), b(), with(options.align)); }));
    }
    DIFFEO_ASSIGN(const auto path, context.timed([&] {
      return shape::interpolate(a(), b(), match, options.steps, options.align.threads);
    }));
    DIFFEO_TRY(io::write_surfaces(outputs.output, path));
    if (io::is_image_file(outputs.plot)) {
      DIFFEO_TRY(io::write_image(outputs.plot, io::fade_and_morph(a(), b(), match)));
    } else if (!outputs.plot.empty()) {
      DIFFEO_TRY(io::write_svg(outputs.plot, io::plot_path(path, images())));
    }

    Summary summary;
    summary.add("path", aligned ? "aligned" : "linear").add("steps", options.steps);
    if (aligned) summary.add("distance", match.distance).add("min_jacobian", match.min_jacobian);
    return summary;
  }

  Result<shape::PairFunction> pair_distance(const shape::AlignOptions& shared) const override {
    return shape::pair_distance(set_.surfaces, with(shared));
  }

  Result<Summary> mean(const shape::MeanOptions& options, const ShapeOutputs& outputs,
                       Context& context) const override {
    if (!outputs.warp.empty()) return fail("a mean of ", kind().name, " has no --warp");
    const shape::SurfaceMeanOptions own{with(options.align), options.iterations, options.tolerance};
    DIFFEO_ASSIGN(const shape::SurfaceMean mean,
                  context.timed([&] { return shape::mean_surface(set_.surfaces, own); }));
    DIFFEO_TRY(io::write_surface(outputs.output, mean.grid));
    if (!outputs.aligned.empty()) DIFFEO_TRY(io::write_surfaces(outputs.aligned, mean.aligned));
    if (io::is_image_file(outputs.plot)) {
      DIFFEO_TRY(io::write_surfaces(outputs.plot, io::mean_and_aligned(mean)));
    } else if (!outputs.plot.empty()) {
      DIFFEO_TRY(io::write_svg(outputs.plot, io::plot_mean(mean, images(), set_.names)));
    }
    return Summary()
        .add("count", mean.distances.size())
        .add("variance", mean.variance)
        .add("iterations", mean.iterations)
        .add("converged", mean.converged)
        .add_detail("distances", mean.distances);
  }

 private:
  const shape::Surface& a() const { return set_.surfaces[0]; }
  const shape::Surface& b() const { return set_.surfaces[1]; }
  bool images() const { return a().is_image(); }

  shape::SurfaceAlignOptions with(const shape::AlignOptions& shared) const {
    shape::SurfaceAlignOptions options = options_;
    options.iterations = shared.iterations;
    options.threads = shared.threads;
    options.progress = shared.progress;
    return options;
  }

  io::Surfaces set_;
  shape::SurfaceAlignOptions options_;
};

}  // namespace

void SurfaceArguments::declare(Options& options) {
  options.heading("Surfaces and images");
  options.choice("--boundary", boundary, {"automatic", "free", "paired", "fixed"},
                 "How the edges of the square may slide");
  options.value("--grid", "K", &grid, "Train on K x K points; 64, or 6 times --basis");
  options.flag("--plain", plain, "The paper's procedure: one stage, on 32 x 32 points");
}

Result<void> SurfaceArguments::refuse(const Options& options) {
  for (const char* name : {"--boundary", "--grid", "--plain"}) {
    if (options.given(name)) return fail(name, " is for surfaces and images");
  }
  return {};
}

bool holds_surfaces(const ShapeArguments& arguments) {
  const Path& first = arguments.inputs[0];
  if (io::extension(first) != ".npy") return io::is_image_file(first);
  const auto sizes = io::read_npy_shape(first);
  if (!sizes) return false;  // Whoever reads the array will say why.
  return sizes->size() == 4 || (arguments.pair && sizes->size() == 3 && sizes->front() > 1);
}

ShapeSetResult read_surface_set(const ShapeArguments& arguments, const Context& context) {
  for (const char* name :
       {"--closed", "--direction", "--depth", "--exhaustive", "--each-column", "--components"}) {
    if (context.options.given(name)) return fail(name, " is for curves, not surfaces or images");
  }
  if (context.options.given("--init") && arguments.align.init == shape::Init::dp) {
    return fail("--init is dp, but surfaces and images start from the identity");
  }
  const shape::SurfaceAlignOptions options = surface_options(arguments, context.options);
  DIFFEO_TRY(shape::validate(options));
  DIFFEO_ASSIGN(io::Surfaces set, io::read_surfaces(arguments.inputs));
  if (const Index side = arguments.align.samples; side > 0) {
    for (shape::Surface& surface : set.surfaces) {
      DIFFEO_ASSIGN(surface, surface.resampled(side, side));
    }
  }
  return std::unique_ptr<ShapeSet>(std::make_unique<SurfaceSet>(std::move(set), options));
}

}  // namespace diffeo::cli
