/// @file
/// From a path through cells to a strictly increasing warp, and back.
#pragma once

#include <vector>

#include "diffeo/shape/curve/dp.hpp"
#include "diffeo/shape/curve/warp.hpp"

namespace diffeo::shape {

/// `times_a` and `times_b` are where the segments end.
Warp warp_of_path(std::span<const Cell> path, const Vector<double>& times_a,
                  const Vector<double>& times_b);

/// A staircase along the warp, with only i and j set. A closed one is cut at a node near t = 0.
std::vector<Cell> path_of_warp(const Warp& warp, const Vector<double>& times_a,
                               const Vector<double>& times_b);

}  // namespace diffeo::shape
