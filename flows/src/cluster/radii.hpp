/// @file
/// How far samples lie from Gaussians: the squared length of u = L^-1 (x - m).
#pragma once

#include "diffeo/flows/gaussian.hpp"

namespace diffeo::flows {

/// `squares` has a row for each sample and a column for each Gaussian. If a sample is several
/// frames of a Gaussian's size, their squares add up.
void find_squared_radii(std::span<const GaussianView> gaussians, ConstMatrixRef<double> samples,
                        MatrixRef<double> squares, int threads);

}  // namespace diffeo::flows
