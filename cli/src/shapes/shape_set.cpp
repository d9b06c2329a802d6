#include "shapes/shape_set.hpp"

#include "diffeo/io/motion.hpp"

namespace diffeo::cli {
namespace {

/// --layers without --method is a slip. With one, a script may give every method the same options.
Result<void> refuse_options_of_other_methods(const ShapeArguments& arguments,
                                             const Options& typed) {
  if (typed.given("--method")) return {};
  for (const std::string_view option :
       {"--layers", "--basis", "--init", "--projection", "--iterations"}) {
    if (!typed.given(option) || (option == "--iterations" && arguments.has_rounds)) continue;
    return fail(option,
                " has no effect on the default method, dp; add a --method, such as network");
  }
  return {};
}

/// The first input decides the kind.
ShapeSetResult read_any_kind(const ShapeArguments& arguments, const Context& context) {
  const bool surfaces = holds_surfaces(arguments);
  if (!surfaces) {
    DIFFEO_TRY(SurfaceArguments::refuse(context.options));
    DIFFEO_TRY(refuse_options_of_other_methods(arguments, context.options));
  }
  if (io::is_motion_file(arguments.inputs[0])) return read_motion_set(arguments, context);
  if (!arguments.joints.empty() || !arguments.skeleton.empty()) {
    return fail("--joints and --skeleton are for .amc and .bvh files");
  }
  return (surfaces ? read_surface_set : read_curve_set)(arguments, context);
}

}  // namespace

void ShapeArguments::declare(Options& options) {
  options.heading("What to factor out");
  options.flag("--closed", align.closed, "Join each curve's ends, and find the best start on B");
  options.flag("--rotation", align.rotation, "Find the best rotation of B");
  options.flag("--scale", align.scale, "Scale each shape to length 1 first");
  options.choice("--direction", align.direction, {"automatic", "keep", "best"},
                 "Whether B may be traced backwards");

  options.heading("How to search");
  options.choice("--method", align.method, {shape::kMethodNames.begin(), shape::kMethodNames.end()},
                 "Solver; surfaces and images default to network");
  options.choice("--transform", align.transform, {"srv", "q"}, "What is compared");
  options.value("--penalty", "X", &align.penalty, "Weight that holds the warp near the identity");
  options.value("--samples", "N", &align.samples, "Resample each shape to so many points");
  options.value("--depth", "D", &align.depth, "Longest move on the grid");
  options.flag("--exhaustive", align.exhaustive, "Search start and rotation without shortcuts");
  options.value("--layers", "L", &align.layers, "Layers of the network");
  options.value("--basis", "M", &align.basis,
                "Basis functions in a layer or step; on surfaces, the top frequency");
  options.choice("--init", align.init, {"dp", "identity"}, "Where network and gradient start");
  options.choice("--projection", align.projection, {"differentiated", "between-steps"},
                 "How the network's layers stay invertible");
  options.value("--iterations", "N", &align.iterations, "Budget of an iterative method");

  surface.declare(options);

  options.heading("How to read");
  options.flag("--each-column", each_column, "Each column of a table is a function of its own");
  options.input("--skeleton", skeleton, "The ASF file of the AMC files");
  options.value("--joints", "LIST", &joints, "The joints that count, as in lfemur,ltibia=2");
}

ShapeSetResult read_shapes(const ShapeArguments& arguments, const ShapeOutputs& outputs,
                           const Context& context) {
  DIFFEO_ASSIGN(std::unique_ptr<ShapeSet> shapes, read_any_kind(arguments, context));
  const ShapeSet::Kind kind = shapes->kind();
  const std::string of_kind = " for " + std::string(kind.name);
  DIFFEO_TRY(check_format(outputs.output, kind.shape_formats, "-o" + of_kind));
  DIFFEO_TRY(check_format(outputs.aligned, kind.shape_formats, "--aligned" + of_kind));
  DIFFEO_TRY(check_format(outputs.plot, kind.plot_formats, "--plot" + of_kind));
  DIFFEO_TRY(context.protect(shapes->other_files()));
  const std::size_t count = shapes->names().size();
  if (arguments.pair && count != 2) {
    return fail("the inputs hold ", count, " ", kind.name, ", but this command takes two");
  }
  return shapes;
}

}  // namespace diffeo::cli
