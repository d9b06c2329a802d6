// Which methods read which options. One that would be ignored is more likely a slip, such as
// --layers without --method network, so it is refused.
#include <algorithm>

#include "shapes/shape_set.hpp"

namespace diffeo::cli {

Result<void> refuse_unused_options(shape::Method method, const ShapeArguments& arguments,
                                   const Options& typed) {
  using shape::Method;
  const auto only_for = [&](std::string_view option,
                            std::initializer_list<Method> readers) -> Result<void> {
    if (!typed.given(option) || std::ranges::count(readers, method) > 0) return {};
    std::string names;
    for (const Method reader : readers) (names += names.empty() ? "" : " or ") += name(reader);
    return fail(option, " is for --method ", names, ", but the method is ", name(method));
  };
  for (const char* option : {"--layers", "--basis", "--init"}) {
    DIFFEO_TRY(only_for(option, {Method::network, Method::gradient}));
  }
  DIFFEO_TRY(only_for("--projection", {Method::network}));
  if (!arguments.has_rounds) {
    DIFFEO_TRY(only_for("--iterations",
                        {Method::network, Method::gradient, Method::q_learning, Method::dqn}));
  }
  if (arguments.align.exhaustive && !arguments.align.closed && !arguments.align.rotation) {
    return fail("--exhaustive searches the start and the rotation; add --closed or --rotation");
  }
  return {};
}

}  // namespace diffeo::cli
