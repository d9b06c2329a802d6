/// @file
/// The loop that finds the mean of any kind of shape (Karcher 1977): the mu with the least variance
/// (1/N) sum d(mu, shape_k)^2. It moves mu to the average of the shapes as they are aligned to it,
/// and aligns them again. A kind of shape supplies those steps, as a class with
///
///     struct Estimate { double variance, cost; ... };   // a mean and its matches
///     Result<Estimate> start() const;                    // from one of the shapes
///     Result<Estimate> advance(const Estimate&, double step) const;  // 1 goes to the average
///     Result<bool> confirm(Estimate&) const;  // whether a wider search keeps the matches
///
/// The cost is the variance plus any penalty.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "diffeo/core/matrix.hpp"
#include "diffeo/core/progress.hpp"
#include "diffeo/core/result.hpp"

namespace diffeo::shape {

struct KarcherOptions {
  int iterations = 50;
  double tolerance = 1e-3;  ///< Stop when a step changes the cost by less than this part,
  double rounding = 0;      ///< or by less than this.
  /// The matches lag behind the mean, so it may settle sooner if it steps past their average.
  double overstep = 1;
  ProgressCallback progress;
};

struct KarcherReport {
  Index iterations = 0;
  bool converged = false;
  std::vector<double> history;  ///< The variance at the start and after each iteration.
};

/// Returns the best estimate that it met.
template <class Kind>
Result<typename Kind::Estimate> karcher_loop(const Kind& kind, const KarcherOptions& options,
                                             KarcherReport& report) {
  constexpr double kLeastStep = 0.1;
  DIFFEO_ASSIGN(auto best, kind.start());
  report.history = {best.variance};
  double step = 1;
  while (!report.converged && report.iterations < options.iterations && step > kLeastStep) {
    DIFFEO_ASSIGN(auto next, kind.advance(best, step));
    const bool first = ++report.iterations == 1;
    // The start is one of the shapes, and so no candidate: the first average always replaces it.
    const double fall = first ? HUGE_VAL : best.cost - next.cost;
    if (fall < -options.rounding) {
      step /= 2;  // It went too far, so try again from the same mean.
    } else {
      best = std::move(next);
    }
    if (first) step = options.overstep;

    const bool settled = std::abs(fall) <= options.tolerance * best.cost + options.rounding;
    if (settled) {
      DIFFEO_ASSIGN(report.converged, kind.confirm(best));
    }
    report.history.push_back(best.variance);
    if (!keep_going(options.progress, {"iterations", report.iterations, options.iterations})) break;
  }
  return best;
}

}  // namespace diffeo::shape
