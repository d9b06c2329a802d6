/// @file
/// The log-densities of samples under several Gaussians at once.
#pragma once

#include "diffeo/flows/gaussian.hpp"

namespace diffeo::flows {

/// `terms` has a row for each sample and a column for each Gaussian. If a sample is several
/// frames of a Gaussian's size, their log-densities add up.
void gaussian_log_densities(std::span<const GaussianView> gaussians, ConstMatrixRef<double> samples,
                            MatrixRef<double> terms, int threads);

}  // namespace diffeo::flows
