#include "diffeo/workflows/shape_settings.hpp"

#include <fmt/format.h>

#include "diffeo/core/range.hpp"
#include "diffeo/io/text.hpp"
#include "diffeo/workflows/parts.hpp"

namespace diffeo::workflows {
namespace {

constexpr Choice<shape::Path> kMotionPaths[] = {{"aligned", shape::Path::aligned},
                                                {"geodesic", shape::Path::geodesic}};

Option::Word smoothing_word(std::optional<double>& width) {
  Option::Word smooth{.words = {"automatic", "none", "WIDTH"}};
  smooth.get = [&] { return width ? fmt::format("{}", *width) : "automatic"; };
  smooth.set = [&](std::string_view word) {
    width = word == "none" ? 0 : io::parse_number(word);
    return width || word == "automatic";
  };
  return smooth;
}

/// --layers without --method is a slip. With one, a script may give every method the same options.
Result<void> refuse_options_of_other_methods(const Options& typed, bool has_rounds) {
  if (typed.given("--method")) return {};
  for (const std::string_view option :
       {"--layers", "--basis", "--init", "--projection", "--iterations"}) {
    if (!typed.given(option) || (option == "--iterations" && has_rounds)) continue;
    return fail(option,
                " has no effect on the default method, dp; add a --method, such as network");
  }
  return {};
}

}  // namespace

void declare(Options& options, shape::AlignOptions& align, SurfaceOptions& surface,
             Path* landmarks) {
  options.heading("What to factor out");
  options.flag("--closed", align.closed, "Join each curve's ends, and find the best start on B");
  options.flag("--rotation", align.rotation, "Find the best rotation of B");
  options.flag("--reflection", align.reflection, "The same, and mirror B if that is nearer");
  options.flag("--scale", align.scale, "Scale each shape to length 1 first");
  options.choice("--direction", align.direction, kDirections, "Whether B may be traced backwards");
  options.choice("--free", align.free, kFreeEnds, "Where one shape may go on beyond the other");

  options.heading("How to search");
  options.choice("--method", align.method, kMethods,
                 "Solver; surfaces and images default to network");
  options.choice("--transform", align.transform, kTransforms, "What is compared");
  options.value("--penalty", "X", &align.penalty, "Weight that holds the warp near the identity");
  options.value("--band", "X", &align.band, "Hard limit on |s - t|, as a part of the duration");
  if (landmarks != nullptr)
    options.input("--landmarks", *landmarks, "Pairs of points that must match");
  options.value("--smooth", "", smoothing_word(align.smooth),
                "Smoothing of noise; a width is in samples");
  options.value("--samples", "N", &align.samples, "Resample each shape to so many points");
  options.value("--depth", "D", &align.depth, "Longest move on the grid");
  options.flag("--exhaustive", align.exhaustive, "Search start and rotation without shortcuts");
  options.value("--layers", "L", &align.layers, "Layers of the network");
  options.value("--basis", "M", &align.basis,
                "Basis functions in a layer or step; on surfaces, the top frequency");
  options.choice("--init", align.init, kInits, "Where network and gradient start");
  options.choice("--projection", align.projection, kProjections,
                 "How the network's layers stay invertible");
  options.value("--iterations", "N", &align.iterations, "Budget of an iterative method");

  options.heading("Surfaces and images");
  options.choice("--loss", surface.loss, kImageLosses, "What the search between images lowers");
  options.choice("--boundary", surface.boundary, kBoundaries,
                 "How the edges of the square may slide");
  options.value("--grid", "K", &surface.grid, "Train on K x K points; 64, or 6 times --basis");
  options.flag("--plain", surface.plain, "The paper's procedure: one stage, on 32 x 32 points");
}

shape::AlignOptions completed(shape::AlignOptions align) {
  align.rotation = align.rotation || align.reflection;
  return align;
}

Result<void> settle(const Options& typed, const Shapes& shapes, const shape::AlignOptions& align,
                    SurfaceOptions& surface, bool has_rounds) {
  if (!std::holds_alternative<io::Surfaces>(shapes.set)) {
    return refuse_options_of_other_methods(typed, has_rounds);
  }
  if (typed.given("--init") && align.init == shape::Init::dp) {
    return fail("--init is dp, but surfaces and images start from the identity");
  }
  if (typed.given("--method")) surface.method = align.method;
  if (typed.given("--projection")) surface.projection = align.projection;
  return {};
}

Result<void> InputSettings::weigh_joints() {
  joints.clear();
  for (const std::string& entry : joint_words) {
    const std::size_t equals = entry.rfind('=');
    const std::optional<double> weight =
        equals == std::string::npos ? 1 : io::parse_number(io::trim(entry.substr(equals + 1)));
    if (!weight) return fail("--joints has ", io::excerpt(entry), "; write NAME or NAME=WEIGHT");
    joints.push_back({std::string(io::trim(entry.substr(0, equals))), *weight});
  }
  return {};
}

void declare(Options& options, InputSettings& inputs) {
  options.value("--joints", "LIST", &inputs.joint_words,
                "The joints that count, as in lfemur,ltibia=2");
  options.input("--joint-map", inputs.joint_map, "Pairs of joints, to overrule the match of rigs");
  options.flag("--whole", inputs.whole, "Match whole takes, not the part that they share");
}

void declare(Options& options, shape::InterpolateOptions& path) {
  options.heading("The path");
  options.value("--steps", "K", &path.steps, "How many shapes, with both ends");
  options.choice("--path", path.path, kShapePaths, "Its kind");
  options.flag("--hold-pose", path.hold_pose, "Keep A's place, heading and size all the way");
}

Result<shape::Path> path_for(const Shapes& pair, shape::Path asked) {
  if (std::holds_alternative<io::Surfaces>(pair.set) && asked == shape::Path::geodesic) {
    return fail("--path is geodesic, which ", pair.kind(), " do not have; take aligned or linear");
  }
  if (asked != shape::Path::automatic) return asked;
  return std::holds_alternative<io::Curves>(pair.set) ? shape::Path::geodesic
                                                      : shape::Path::aligned;
}

void declare(Options& options, MeanSettings& settings) {
  options.heading("The mean");
  options.value("--components", "K", &settings.components, "Principal components to find");
  options.choice("--pca", settings.pca, kPcas, "Of what; joint for open functions");
  options.choice("--path", settings.path, kMotionPaths,
                 "For motions: average the poses, or the SRVs");
  options.value("--tolerance", "X", &settings.mean.tolerance,
                "Stop when the variance falls by less");
}

Result<void> validate(const MeanSettings& settings) {
  DIFFEO_TRY(shape::validate(settings.mean));
  if (settings.components == 0 && settings.pca) return fail("--pca needs --components");
  return check_range("components", settings.components, {.at_least = 0});
}

shape::MeanOptions mean_options(const Options& typed, const shape::AlignOptions& align,
                                shape::MeanOptions mean) {
  mean.align = align;
  mean.find_band = !typed.given("--band");
  return with_rounds(mean);
}

Result<Averaged> average(const Options& typed, const Shapes& shapes, const MeanSettings& settings,
                         const shape::AlignOptions& align, const SurfaceOptions& surface) {
  if (typed.given("--path") && shapes.kind() != "motions") {
    return fail("--path is for a mean of motions");
  }
  DIFFEO_TRY(check_components(shapes, settings.components));
  const shape::MeanOptions options = mean_options(typed, align, settings.mean);
  Averaged found;
  DIFFEO_ASSIGN(found.mean, mean(shapes, options, surface));
  if (auto* motions = std::get_if<shape::MotionMean>(&found.mean);
      motions && settings.path == shape::Path::geodesic) {
    motions->motion = geodesic_mean(*motions);
  }
  if (settings.components > 0) {
    DIFFEO_ASSIGN(found.modelled, fit_model(shapes, found.mean,
                                            {options.align, settings.components, settings.pca}));
  }
  return found;
}

void declare(Options& options, NearestSettings& settings) {
  options.heading("The search");
  options.value("-k,--count", "K", &settings.count, "Neighbours to find, and to vote");
  options.choice("--view", settings.view, kViews,
                 "Whether labelled functions get the distance that classifies them best");
  options.flag("--all-pairs", settings.all_pairs, "Align every pair, however far apart it looks");
}

void declare(Options& options, shape::CompareOptions& test) {
  options.heading("The test");
  options.value("--permutations", "N", &test.permutations, "Shuffles of the labels");
  options.value("--rounds", "N", &test.rounds, "Of the bootstrap");
}

void declare(Options& options, WarpOptions& warp) {
  options.flag("--inverse", warp.inverse, "Lay an image of A on B, or find points of B on A");
  options.choice("--resampling", warp.resampling, kResamplings,
                 "nearest keeps the values of a label map");
}

}  // namespace diffeo::workflows
