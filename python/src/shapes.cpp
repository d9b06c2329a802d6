// Two shapes: alignment, paths, parts and warps. And the mean of many.
#include "diffeo/shape/curve/smooth.hpp"
#include "diffeo/shape/curve/transform.hpp"
#include "diffeo/shape/search/parts.hpp"
#include "diffeo/shape/statistics/phase.hpp"
#include "diffeo/workflows/colours.hpp"
#include "diffeo/workflows/motions.hpp"
#include "diffeo/workflows/parts.hpp"
#include "shape_call.hpp"

namespace diffeo::python {
namespace {

using workflows::Medium;

void add_convergence(Fields& fields, const shape::Convergence& convergence) {
  fields.add("loss", convergence.loss)
      .add("initial_loss", convergence.initial_loss)
      .add("iterations", convergence.iterations)
      .add("evaluations", convergence.evaluations)
      .add("converged", convergence.converged)
      .add("history", convergence.history);
}

void add_pose(Fields& fields, const auto& match) {
  fields.add("distance", match.distance)
      .add("initial_distance", match.initial_distance)
      .add("rotation", [&] { return Matrix<double>(match.rotation); })
      .add("scale", match.scale)
      .add("translation", [&] {
        return std::vector(match.translation.data(),
                           match.translation.data() + match.translation.size());
      });
}

void add_alignment(Fields& fields, const shape::Alignment& match) {
  add_pose(fields, match);
  fields.add("arc", match.arc)
      .add("phase_distance", [&] { return shape::phase_distance(matched_warp(match)); })
      .add("route", name(match.route))
      .add("exact", match.exact)
      .add("warp", match.warp)
      .add("start", [&] { return match.warp.start(); })
      .add("on_a", match.on_a)
      .add("on_b", match.on_b)
      .add("reversed", match.reversed)
      .add("reflected", match.reflected)
      .add("smoothing", [&] { return nb::make_tuple(match.smoothing[0], match.smoothing[1]); });
  if (match.convergence) add_convergence(fields, *match.convergence);
}

/// The warp at the nodes of a grid, as its file has it.
io::Array sampled(const shape::SurfaceWarp& warp, Index rows, Index cols, int threads) {
  return io::to_array(warp(shape::grid_nodes(rows, cols), threads), {rows, cols, 2});
}

void add_match(Fields& fields, const Shapes& pair, const shape::Alignment& match, int /*threads*/) {
  add_alignment(fields, match);
  fields.add("aligned", [&] {
    if (const auto* set = std::get_if<io::Curves>(&pair.set)) {
      return to_python(aligned_curve(set->curves[0], set->curves[1], match));
    }
    const auto& motions = std::get<workflows::Motions>(pair.set).motions;
    return to_python(aligned_motion(motions[0], motions[1], match));
  });
}

void add_match(Fields& fields, const Shapes& pair, const shape::SurfaceAlignment& match,
               int threads) {
  const auto& set = std::get<io::Surfaces>(pair.set);
  const shape::Surface& a = set.surfaces[0];
  add_pose(fields, match);
  add_convergence(fields, match.convergence);
  fields.add("min_jacobian", match.min_jacobian)
      .add("overlap", match.overlap)
      .add("inverted", match.inverted)
      .add("correlation", match.correlation)
      .add("affine", [&] { return Matrix<double>(match.warp.affine().affine()); })
      .add("warp", [&, threads] { return sampled(match.warp, a.rows(), a.cols(), threads); })
      .add("aligned", [&, threads] {
        if (set.pictures.empty())
          return to_python(aligned_surface(a, set.surfaces[1], match, threads));
        return to_python(released([&] {
          return workflows::aligned_picture(set.pictures[1], match.warp, a.rows(), a.cols(),
                                            threads);
        }));
      });
}

void add_picture(Fields& fields, const Shapes& shapes, const auto& result) {
  fields.picture = [&](Medium medium) { return plot(shapes, result, medium); };
}

/// From a frame or a file.
std::vector<shape::Landmark> landmarks_from(const Optional& given, const Shapes& pair,
                                            bool closed) {
  if (!given) return {};
  const nb::handle landmarks = *given;
  return take(nb::isinstance<io::Frame>(landmarks)
                  ? landmarks_of(nb::cast<const io::Frame&>(landmarks), pair, closed)
                  : read_landmarks(nb::cast<Path>(landmarks), pair, closed));
}

nb::object align_pair(HeldShapes held, const Optional& landmarks, const nb::dict& keywords) {
  ShapeCall<NoSettings> call(held, keywords);
  const Shapes& pair = call.shapes();
  call.align().landmarks = landmarks_from(landmarks, pair, call.align().closed);
  const workflows::ShapeAlignment& match =
      call.kept([&] { return align(pair, call.align(), call.surface()); });
  std::visit([&](const auto& found) { add_match(call.fields, pair, found, call.threads); }, match);
  add_picture(call.fields, pair, match);
  return call.fields.as("Alignment");
}

nb::object steps_of(const Shapes& pair, const workflows::ShapePath& path, int threads) {
  if (const auto* found = std::get_if<shape::Interpolation>(&path)) return to_python(found->curves);
  if (const auto* found = std::get_if<shape::MotionPath>(&path)) return to_python(found->motions);
  const auto& found = std::get<workflows::SurfacePath>(path);
  const std::vector<io::Picture>& pictures = std::get<io::Surfaces>(pair.set).pictures;
  if (pictures.empty()) return to_python(found.grids);
  return to_python(released([&] {
    return workflows::pictures_between(pictures, found.match.value_or(shape::SurfaceAlignment()),
                                       std::ssize(found.grids), threads);
  }));
}

nb::object path_between(HeldShapes held, const Optional& landmarks, const nb::dict& keywords) {
  ShapeCall<shape::InterpolateOptions> call(held, keywords);
  const Shapes& pair = call.shapes();
  shape::InterpolateOptions& options = call.own();
  take(validate(options));
  options.align = call.align();
  options.align.landmarks = landmarks_from(landmarks, pair, options.align.closed);
  options.path = take(path_for(pair, options.path));
  const workflows::ShapePath& path =
      call.kept([&] { return interpolate(pair, options, call.surface()); });
  if (options.path != shape::Path::linear) {
    Fields match = call.fields.part();
    const auto add = [&]<class T>(const T& found) {
      if constexpr (std::is_same_v<T, workflows::SurfacePath>) {
        add_match(match, pair, *found.match, call.threads);
      } else {
        add_match(match, pair, found.match, call.threads);
      }
    };
    std::visit(add, path);
    call.fields.add("match", match.as("Alignment"));
  }
  add_picture(call.fields, pair, path);
  return call.fields.add("path", name_in(workflows::kShapePaths, options.path))
      .add("shapes", [&, threads = call.threads] { return steps_of(pair, path, threads); })
      .as("Interpolation");
}

nb::object find_part(HeldShapes held, Index count, const nb::dict& keywords) {
  ShapeCall<NoSettings> call(held, keywords);
  const Shapes& pair = call.shapes();
  const workflows::Matches& matches = call.kept([&] { return find(pair, {call.align(), count}); });
  nb::list list;
  for (const shape::Match& match : matches) {
    Fields alignment = call.fields.part();
    add_alignment(alignment, match.alignment);
    list.append(call.fields.part()
                    .add("start", match.start)
                    .add("end", match.end)
                    .add("distance", match.alignment.distance)
                    .add("alignment", alignment.as("Alignment"))
                    .as("Match"));
  }
  call.fields.picture = [&](Medium) { return as_picture(plot(pair, matches)); };
  return call.fields.add("matches", nb::object(list))
      .add("table", [&] { return match_table(pair, matches); })
      .as("Matches");
}

void add_sequence_mean(Fields& fields, const Shapes& shapes, const workflows::Mean& mean) {
  const shape::SequenceMean& found = *workflows::sequence_mean(mean);
  fields.add("times", [&] { return warps_in_time(shapes, mean).times; })
      .add("warps",
           [&] { return to_python(warps_in_time(shapes, mean).values).attr("T").attr("copy")(); })
      .add("penalty", found.penalty)
      .add("band", found.band)
      .add("matches", [&found, owner = fields.part()] {
        nb::list list;
        for (const shape::Alignment& match : found.matches) {
          Fields own = owner.part();
          add_alignment(own, match);
          list.append(own.as("Alignment"));
        }
        return list;
      });
  if (const auto* motions = std::get_if<shape::MotionMean>(&mean)) {
    fields.add("mean", motions->motion).add("aligned", motions->aligned);
    return;
  }
  const auto& curves = std::get<shape::CurveMean>(mean);
  fields.add("mean", curves.curve).add("aligned", [&] {
    std::vector<Matrix<double>> points;
    points.reserve(curves.aligned.size());
    for (const shape::Curve& curve : curves.aligned) points.push_back(curve.points);
    io::Array all = io::stack(points);
    if (all.shape[2] == 1) all.shape.pop_back();
    return all;
  });
}

void add_surface_mean(Fields& fields, const io::Surfaces& set, const shape::SurfaceMean& found,
                      int threads) {
  fields.add("warps", [&, threads] {
    nb::list warps;
    for (const shape::SurfaceWarp& warp : found.warps) {
      warps.append(to_python(sampled(warp, found.grid.rows, found.grid.cols, threads)));
    }
    return warps;
  });
  if (set.pictures.empty()) {
    fields.add("mean", found.grid).add("aligned", found.aligned);
    return;
  }
  std::vector<io::Picture> pictures =
      released([&] { return workflows::pictures_of_mean(set.pictures, found, threads); });
  fields.add("mean", std::move(pictures.back()));
  pictures.pop_back();
  fields.add("aligned", std::move(pictures));
}

/// With an option of the library that the command lacks.
struct MeanKeywords : workflows::MeanSettings {};

void declare(Options& options, MeanKeywords& settings) {
  workflows::declare(options, settings);
  options.flag("--centre-warps", settings.mean.centre_warps,
               "Time the mean so that the warps average to the identity; True by default");
}

nb::object mean_of(HeldShapes held, const nb::dict& keywords) {
  ShapeCall<MeanKeywords> call(held, keywords, true);
  const Shapes& shapes = call.shapes();
  take(validate(call.own()));
  const workflows::Averaged& found = call.kept(
      [&] { return average(call.typed(), shapes, call.own(), call.align(), call.surface()); });
  Fields& fields = call.fields;
  const auto add_fit = [&](const auto& fit) {
    fields.add("variance", fit.variance)
        .add("iterations", fit.iterations)
        .add("converged", fit.converged)
        .add("history", fit.history);
  };
  std::visit(add_fit, found.mean);
  fields.add("distances", [&] { return workflows::distances_to(found.mean); }).add("names", [&] {
    return shapes.names();
  });
  if (const auto* surfaces = std::get_if<shape::SurfaceMean>(&found.mean)) {
    add_surface_mean(fields, std::get<io::Surfaces>(shapes.set), *surfaces, call.threads);
  } else {
    add_sequence_mean(fields, shapes, found.mean);
    std::vector<shape::Stretch> stretches;
    for (const auto& match : workflows::sequence_mean(found.mean)->matches)
      stretches.push_back(match.on_b);
    call.add_shared_frames(stretches);
  }
  add_picture(fields, shapes, found.mean);
  if (!found.modelled) return fields.as("Mean");
  fields.picture = [&](Medium medium) { return plot(shapes, found.mean, *found.modelled, medium); };
  return fields.add("model", found.modelled->saved)
      .add("scores", found.modelled->scored.scores)
      .add("explained", found.modelled->saved.model.explained)
      .as("Mean");
}

/// `warp` is an array or a file, and `data` an array of pixels or a frame of points.
nb::object apply_warp(nb::handle warp, nb::handle data, const std::vector<Index>& size_of_b,
                      const nb::dict& keywords) {
  Call<workflows::WarpOptions> call(keywords);
  workflows::WarpOptions options = call.configured(call.settings);
  if (!size_of_b.empty()) {
    take(shape::check_surface_size(size_of_b.at(0), size_of_b.at(1)));
    options.size_of_b = {size_of_b[0], size_of_b[1]};
  }
  const shape::SampledWarp phi =
      take(Buffer(warp).holds_doubles() ? io::surface_warp_of(Buffer(warp).array())
                                        : io::read_surface_warp(nb::cast<Path>(warp)));
  if (!nb::isinstance<nb::tuple>(data)) {
    const io::Picture picture = take(io::picture_of(Buffer(data).array()));
    return to_python(call.run([&] { return warp_picture(phi, picture, options); }).picture);
  }
  const io::Table points{.names = nb::cast<Words>(data[1]), .values = matrix_from(data[0])};
  return to_python(call.run([&] { return warp_points(phi, points, options); }).points.values);
}

shape::Warp warp_from(nb::handle t, nb::handle s) {
  shape::Warp warp{vector_from(t), vector_from(s)};
  take(validate(warp));
  return warp;
}

const shape::Curve& only_curve(const Shapes& shapes) {
  const auto* set = std::get_if<io::Curves>(&shapes.set);
  if (set == nullptr || set->curves.size() != 1) throw fail("this takes one curve or function");
  return set->curves[0];
}

nb::object smooth_curve(HeldShapes held, const nb::dict& keywords) {
  ShapeCall<NoSettings> call(held, keywords);
  const shape::Curve& curve = only_curve(call.shapes());
  return to_python(call.run([&] { return Result(smoothed(curve, call.align())); }).curve);
}

}  // namespace

void bind_shapes(nb::module_& module) {
  define<ShapeSettings<NoSettings>>(module, "align", align_pair);
  define<ShapeSettings<shape::InterpolateOptions>>(module, "interpolate", path_between);
  define<ShapeSettings<MeanKeywords>>(module, "mean", mean_of);
  define<workflows::WarpOptions>(module, "warp", apply_warp);
  module.def("find", find_part);
  module.def("smoothed", smooth_curve);
  module.def("srv", [](const Shapes& one) { return to_python(srv(only_curve(one)).vectors); });
  module.def("trim", [](const Shapes& shapes, double from, std::optional<double> to) {
    return take(trimmed(shapes, from, to));
  });
  module.def("evaluate_warp", [](nb::handle t, nb::handle s, nb::handle at) {
    return to_python(evaluate(warp_from(t, s), vector_from(at)));
  });
  module.def("invert_warp",
             [](nb::handle t, nb::handle s) { return to_python(inverse(warp_from(t, s))); });
}

}  // namespace diffeo::python
