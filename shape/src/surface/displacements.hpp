/// @file
/// An image whose points move, x -> x + tau d(x), as it is seen from the pixels, which stay.
#pragma once

#include "diffeo/core/matrix.hpp"

namespace diffeo::shape {

/// For each pixel, the displacement d(x) of the point x that has moved there at time tau, given d
/// at the pixels. The moved grid is drawn triangle by triangle, which works even if it folds.
Matrix<double> displacements_at_pixels(const Matrix<double>& displacements, Index rows, Index cols,
                                       double tau);

}  // namespace diffeo::shape
