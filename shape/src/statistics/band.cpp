#include "statistics/band.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "diffeo/core/random.hpp"
#include "diffeo/shape/curve/align.hpp"
#include "diffeo/shape/elastic/energy.hpp"
#include "diffeo/shape/search/canonical.hpp"
#include "diffeo/shape/statistics/batch.hpp"
#include "statistics/envelope.hpp"

namespace diffeo::shape {
namespace {

// These were set on simulated spectra of 5 to 20 peaks, with heights that vary up to threefold.
constexpr Index kLeastPeaks = 4;
constexpr Index kSampledPairs = 8;
constexpr int kDepth = 3;  // The knee needs no exact energies.
constexpr double kNarrowestBand = 1.0 / 256;
// Wider shifts are as large as the gaps between peaks, and cannot be told from exchanges.
constexpr double kWidestBand = 1.0 / 32;
// Exchanges divide the energy of most pairs by less than 2, and that of hardly any by this.
constexpr double kTrueShift = 4;

/// Those above a twentieth of the tallest.
Index count_of_peaks(const Sequence& function) {
  const std::vector<Index> turns = extremes_of(function.vectors);
  Vector<double> heights(std::ssize(turns) - 1);
  for (Index k = 0; k < heights.size(); ++k) {
    heights[k] = function.vectors.middleRows(turns[k], turns[k + 1] - turns[k]).squaredNorm();
  }
  return (heights.array() > heights.maxCoeff() / 20).count() / 2;
}

/// The part of a function's rises and falls that a warp moves by more than the widest band.
double part_moved_far(const Sequence& function, const Warp& warp) {
  const Vector<double> moved = evaluate(warp, function.times);
  double far = 0;
  for (Index i = 0; i < function.size(); ++i) {
    const double height = function.vectors(i) * function.vectors(i);
    if (std::abs(moved[i] - function.times[i]) > kWidestBand) far += height;
  }
  return far > 0 ? far / function.vectors.squaredNorm() : 0;
}

/// The functions in a random ring, each paired with the next. Their given order plays no part.
class RingOfPairs {
 public:
  struct Aligned {
    Vector<double> energies;
    Vector<double> moved_far;
  };

  RingOfPairs(std::span<const Sequence> functions, int threads)
      : functions_(functions), threads_(threads), order_(functions.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_,
                      [&](Index x, Index y) { return precedes(functions[x], functions[y]); });
    Random(0).shuffle(order_);
  }

  /// The band 0 leaves only the identity.
  Result<Aligned> align_all(double band) const { return align_first(std::ssize(order_), band); }
  Result<Aligned> align_some(double band) const {
    return align_first(std::min(kSampledPairs, std::ssize(order_)), band);
  }

 private:
  Result<Aligned> align_first(Index count, double band) const {
    Aligned pairs{Vector<double>(count), Vector<double>(count)};
    const auto align_pair = [&](Index k) -> Result<void> {
      const Sequence& a = functions_[order_[k]];
      const Sequence& b = functions_[order_[(k + 1) % order_.size()]];
      Alignment match;
      if (band > 0) {
        DIFFEO_ASSIGN(match, align(a, b, {.band = band, .depth = kDepth, .threads = 1}));
      }
      pairs.energies[k] = energy(a, b, match.warp);
      pairs.moved_far[k] = part_moved_far(a, match.warp);
      return {};
    };
    DIFFEO_TRY(for_each_until_error(count, threads_, {}, "", align_pair));
    return pairs;
  }

  std::span<const Sequence> functions_;
  int threads_;
  std::vector<Index> order_;
};

/// The narrowest band whose doubling gains little, beside both what has been gained and what is
/// left; or 1.
Result<double> knee_of(const RingOfPairs& ring, double narrowest) {
  DIFFEO_ASSIGN(const auto unaligned, ring.align_some(0));
  DIFFEO_ASSIGN(auto within, ring.align_some(narrowest));
  for (double band = narrowest; band <= kWidestBand; band *= 2) {
    const double left = within.energies.sum();
    const double gained = unaligned.energies.sum() - left;
    DIFFEO_ASSIGN(within, ring.align_some(2 * band));
    const double gain = left - within.energies.sum();
    if (gain < std::min(0.15 * left, 0.1 * gained + 0.03 * left)) return band;
  }
  return 1.0;
}

/// Whether some function lies beyond the band from both of its neighbours in the ring.
bool shuts_one_out(const Vector<double>& within, const Vector<double>& free) {
  const auto shut_out = [&](Index k) { return within[k] > kTrueShift * free[k]; };
  for (Index k = 0; k < free.size(); ++k) {
    if (shut_out(k) && shut_out((k + 1) % free.size())) return true;
  }
  return false;
}

}  // namespace

Result<double> band_of(std::span<const Sequence> functions, int threads) {
  const Index count = std::ssize(functions);
  const auto has_many_peaks = [](const Sequence& f) { return count_of_peaks(f) >= kLeastPeaks; };
  if (count < 3 || 2 * std::ranges::count_if(functions, has_many_peaks) < count) return 1.0;

  // A band takes far longer than none, so first see whether there is a case: peaks are matched far
  // away, but that gains no more than exchanges would.
  const RingOfPairs ring(functions, threads);
  DIFFEO_ASSIGN(auto free, ring.align_some(1));
  if (free.moved_far.mean() < 0.05) return 1.0;
  DIFFEO_ASSIGN(auto within, ring.align_some(kWidestBand));
  if (within.energies.sum() > kTrueShift * free.energies.sum()) return 1.0;

  // Peaks are placed only to about a sample.
  const Index segments = std::ranges::max(functions, {}, &Sequence::size).size();
  double narrowest = kNarrowestBand;
  while (narrowest * static_cast<double>(segments) < 1) narrowest *= 2;
  DIFFEO_ASSIGN(double band, knee_of(ring, std::min(narrowest, kWidestBand)));
  if (band == 1) return band;
  DIFFEO_ASSIGN(free, ring.align_all(1));
  for (; band <= kWidestBand; band *= 2) {
    DIFFEO_ASSIGN(within, ring.align_all(band));
    if (!shuts_one_out(within.energies, free.energies)) return band;
  }
  return 1.0;
}

}  // namespace diffeo::shape
