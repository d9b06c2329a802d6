/// @file
/// How fine the detail in a table's columns is. Counts, categories and constants have no density:
/// a model could gain without bound by piling its mass on the values that occur. So a column that
/// is rounded to the step h stands for
///
///     x + h u,      with u uniform on [-1/2, 1/2],
///
/// whose density at x is the probability of x divided by h.
///
///     add_rounding_noise(batch, rounding_steps(samples), random);
#pragma once

#include <vector>

#include "diffeo/core/matrix.hpp"
#include "diffeo/core/random.hpp"

namespace diffeo::flows {

/// The columns that vary by no more than rounding errors do: by 1e-12 of their own size, or of the
/// widest column's deviation (or of 1, if that is less).
std::vector<Index> constant_columns(ConstMatrixRef<double> samples);

/// For each column, the smallest detail that a model should resolve: 1e-4 of its deviation, or for
/// a constant column 1e-6 of its size. Noise of this deviation gives any data a finite density.
Vector<double> noise_floor(ConstMatrixRef<double> samples);

/// h for each column whose values come twice or more on average, in up to 512 of its rows: the
/// lower quartile of the gaps between them. For other columns, and constant ones, it is 0.
Vector<double> rounding_steps(ConstMatrixRef<double> samples);

void add_rounding_noise(MatrixRef<double> samples, ConstVectorRef<double> steps, Random& random);

}  // namespace diffeo::flows
