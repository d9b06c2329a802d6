/// @file
/// The two halves of fit_gaussian, for callers that change the covariance in between.
#pragma once

#include "diffeo/flows/gaussian.hpp"

namespace diffeo::flows {

struct Moments {
  Vector<double> mean;
  Matrix<double> covariance;  ///< Its lower triangle, or d x 1 for the variances alone.
};

/// Empty `weights` are all 1. Rows of weight 0 cost next to nothing.
Result<Moments> moments_of(ConstMatrixRef<double> samples, ConstVectorRef<double> weights,
                           bool diagonal);

/// With independent noise of the deviations `floor`, which may be empty.
Result<Gaussian> gaussian_of(Moments moments, ConstVectorRef<double> floor);

}  // namespace diffeo::flows
