/// @file
/// How far the peaks of a set of functions really move.
///
/// The elastic distance matches a peak with one of its height, however far away that is. In spectra
/// the heights vary more than the places, so the least distance pairs the wrong peaks. The energy
/// E(b) of pairs within a band b shows this: it falls steeply until b covers the true shifts, and
/// from that knee on only slowly, by such exchanges.
#pragma once

#include <span>

#include "diffeo/core/result.hpp"
#include "diffeo/shape/elastic/sequence.hpp"

namespace diffeo::shape {

/// The band at the knee, or 1 if there is none or it would change nothing. `functions` are SRVs.
Result<double> band_of(std::span<const Sequence> functions, int threads);

}  // namespace diffeo::shape
