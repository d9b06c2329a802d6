/// @file
/// The law that the harnesses of the three motion formats check.
#pragma once

#include <cstdlib>

#include "diffeo/io/motion.hpp"

namespace diffeo::fuzz {

/// An accepted motion is sound and, unless it is so large as to overflow, can be written in both
/// formats and read again.
inline void check_motion(const shape::Motion& motion) {
  if (!validate(motion)) std::abort();
  if (!(joint_positions(motion, 0).norm() + motion.values.norm() < 1e100)) return;
  const auto bvh = io::parse_bvh(io::format_bvh(motion));
  if (!bvh || bvh->size() != motion.size()) std::abort();

  const auto acclaim = io::as_acclaim(motion);
  if (!acclaim) return;  // A joint slides.
  const auto asf = io::parse_asf(io::format_asf(acclaim->skeleton));
  if (!asf) std::abort();
  const auto amc = io::parse_amc(io::format_amc(*acclaim), *asf);
  if (!amc || amc->size() != motion.size()) std::abort();
}

}  // namespace diffeo::fuzz
