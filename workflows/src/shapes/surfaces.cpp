// Surfaces and images as a kind of shape.
#include "diffeo/io/surface_plots.hpp"
#include "diffeo/shape/surface/statistics.hpp"
#include "diffeo/workflows/colours.hpp"
#include "shapes/kind.hpp"

namespace diffeo::workflows {
namespace {

Error only_for_curves(std::string_view field) {
  return fail_field(field, " is for curves, not surfaces or images");
}

Result<shape::SurfaceAlignOptions> surface_options(const shape::AlignOptions& shared,
                                                   const SurfaceOptions& own) {
  if (shared.closed) return only_for_curves("closed");
  if (shared.reflection) return only_for_curves("reflection");
  if (shared.free != shape::Free::none) return only_for_curves("free");
  if (shared.band != 1) return only_for_curves("band");
  if (!shared.landmarks.empty()) return only_for_curves("landmarks");
  if (shared.direction != shape::Direction::automatic) return only_for_curves("direction");
  if (shared.depth != shape::kDefaultDepth) return only_for_curves("depth");
  if (shared.smooth > 0) return only_for_curves("smooth");
  if (shared.exhaustive) return only_for_curves("exhaustive");
  if (shared.samples != 0) return fail_field("samples", " goes to resample_surfaces beforehand");

  auto options = own.plain ? shape::SurfaceAlignOptions::paper() : shape::SurfaceAlignOptions{};
  options.method = own.method.value_or(options.method);
  options.projection = own.projection.value_or(options.projection);
  if (own.boundary) options.boundary = own.boundary;
  if (own.grid != 0) options.grid = own.grid;
  options.loss = own.loss;
  options.transform = shared.transform;
  options.rotation = shared.rotation;
  options.scale = shared.scale;
  options.penalty = shared.penalty;
  options.layers = shared.layers;
  options.frequency = shared.basis;
  options.iterations = shared.iterations;
  options.threads = shared.threads;
  options.progress = shared.progress;
  DIFFEO_TRY(shape::validate(options));
  return options;
}

class SurfaceKind final : public Kind {
 public:
  SurfaceKind(const io::Surfaces& set, const SurfaceOptions& own) : set_(set), own_(own) {}

  Description description() const override {
    if (images()) return {"images", ".png .pgm .npy .obj", ".svg .png"};
    return {"surfaces", ".npy .obj", ".svg"};
  }
  std::vector<std::string> names() const override { return set_.names; }

  Result<ShapeAlignment> align(const shape::AlignOptions& shared) const override {
    DIFFEO_ASSIGN(const auto options, surface_options(shared, own_));
    DIFFEO_ASSIGN(ShapeAlignment match, shape::align(a(), b(), options));
    return match;
  }

  Result<ShapePath> interpolate(const shape::InterpolateOptions& shared) const override {
    DIFFEO_ASSIGN(const auto options, surface_options(shared.align, own_));
    SurfacePath path;
    if (shared.path != shape::Path::linear) {
      DIFFEO_ASSIGN(path.match, shape::align(a(), b(), options));
    }
    DIFFEO_ASSIGN(path.grids,
                  shape::interpolate(a(), b(), match_of(path), shared.steps, options.threads));
    return ShapePath(std::move(path));
  }

  Result<Mean> mean(const shape::MeanOptions& shared) const override {
    if (shared.components > 0) return only_for_curves("components");
    DIFFEO_ASSIGN(const auto options, surface_options(shared.align, own_));
    DIFFEO_ASSIGN(Mean found, shape::mean_surface(set_.surfaces,
                                                  {options, shared.iterations, shared.tolerance}));
    return found;
  }

  Result<shape::PairFunction> pair_distance(const shape::AlignOptions& shared) const override {
    DIFFEO_ASSIGN(const auto options, surface_options(shared, own_));
    return shape::pair_distance(set_.surfaces, options);
  }

  Picture plot(const ShapeAlignment& result, Medium medium) const override {
    const auto& match = std::get<shape::SurfaceAlignment>(result);
    if (medium == Medium::image && images()) return io::fade_and_morph(a(), b(), match);
    return io::plot_alignment(a(), b(), match, set_.names);
  }

  Picture plot(const ShapePath& result, Medium medium) const override {
    const auto& path = std::get<SurfacePath>(result);
    if (medium == Medium::image && images()) return io::fade_and_morph(a(), b(), match_of(path));
    return io::plot_path(path.grids, images());
  }

  Picture plot(const Mean& result, Medium medium) const override {
    const auto& found = std::get<shape::SurfaceMean>(result);
    if (medium == Medium::image && images()) return io::image_strip(io::mean_and_aligned(found));
    return io::plot_mean(found, images(), set_.names);
  }

  Result<void> write(const ShapeAlignment& result, const ShapeFiles& files) const override {
    const auto& match = std::get<shape::SurfaceAlignment>(result);
    if (!files.warp.empty()) {
      DIFFEO_TRY(
          io::write_surface_warp(files.warp, match.warp, a().rows(), a().cols(), files.threads));
    }
    if (files.aligned.empty()) return {};
    if (takes_pixels(files.aligned)) {
      DIFFEO_ASSIGN(
          const io::Picture aligned,
          aligned_picture(set_.pictures[1], match.warp, a().rows(), a().cols(), files.threads));
      return io::write_pixels(files.aligned, aligned);
    }
    return io::write_surface(files.aligned, aligned_surface(a(), b(), match, files.threads));
  }

  Result<Numbered> write(const ShapePath& result, const ShapeFiles& files) const override {
    const auto& path = std::get<SurfacePath>(result);
    if (takes_pixels(files.output)) {
      DIFFEO_ASSIGN(const auto steps, pictures_between(set_.pictures, match_of(path),
                                                       std::ssize(path.grids), files.threads));
      DIFFEO_TRY(io::write_pixels(files.output, steps));
    } else if (!files.output.empty()) {
      DIFFEO_TRY(io::write_surfaces(files.output, path.grids));
    }
    return Numbered();
  }

  Result<Numbered> write(const Mean& result, const ShapeFiles& files) const override {
    const auto& found = std::get<shape::SurfaceMean>(result);
    std::vector<io::Picture> pictures;
    if (takes_pixels(files.output) || takes_pixels(files.aligned)) {
      DIFFEO_ASSIGN(pictures, pictures_of_mean(set_.pictures, found, files.threads));
    }
    if (!files.output.empty()) {
      DIFFEO_TRY(takes_pixels(files.output) ? io::write_pixels(files.output, pictures.back())
                                            : io::write_surface(files.output, found.grid));
    }
    if (!files.aligned.empty()) {
      DIFFEO_TRY(
          takes_pixels(files.aligned)
              ? io::write_pixels(files.aligned, std::span(pictures).first(found.aligned.size()))
              : io::write_surfaces(files.aligned, found.aligned));
    }
    return Numbered();
  }

 private:
  const shape::Surface& a() const { return set_.surfaces[0]; }
  const shape::Surface& b() const { return set_.surfaces[1]; }
  bool images() const { return !set_.surfaces.empty() && a().is_image(); }

  /// Rather than the points of a graph, which an array holds unless the images came from arrays.
  bool takes_pixels(const Path& path) const {
    return !set_.pictures.empty() &&
           (io::is_image_file(path) || (set_.from_arrays && io::extension(path) == ".npy"));
  }

  static shape::SurfaceAlignment match_of(const SurfacePath& path) {
    return path.match.value_or(shape::SurfaceAlignment());
  }

  const io::Surfaces& set_;
  SurfaceOptions own_;
};

}  // namespace

std::unique_ptr<Kind> surface_kind(const io::Surfaces& set, const SurfaceOptions& options) {
  return std::make_unique<SurfaceKind>(set, options);
}

Result<void> resample_surfaces(Shapes& shapes, Index side) {
  auto* set = std::get_if<io::Surfaces>(&shapes.set);
  if (set == nullptr || side == 0) return {};
  for (shape::Surface& surface : set->surfaces) {
    DIFFEO_ASSIGN(surface, surface.resampled(side, side));
  }
  for (io::Picture& picture : set->pictures) {
    for (Matrix<double>& channel : picture.channels) {
      DIFFEO_ASSIGN(const shape::Surface whole, shape::Surface::from_image(channel));
      DIFFEO_ASSIGN(const shape::Surface resampled, whole.resampled(side, side));
      const double low = channel.minCoeff<Eigen::PropagateNumbers>(),
                   high = channel.maxCoeff<Eigen::PropagateNumbers>();
      channel = resampled.pixels().unaryExpr([&](double x) { return std::clamp(x, low, high); });
    }
  }
  return {};
}

}  // namespace diffeo::workflows
