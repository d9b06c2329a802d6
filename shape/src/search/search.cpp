#include "diffeo/shape/search/search.hpp"

#include <algorithm>

#include "diffeo/shape/elastic/energy.hpp"
#include "diffeo/shape/elastic/procrustes.hpp"
#include "diffeo/shape/search/canonical.hpp"
#include "diffeo/shape/search/constraints.hpp"
#include "diffeo/shape/search/parts.hpp"
#include "diffeo/shape/solvers/runs.hpp"
#include "diffeo/shape/solvers/tuning.hpp"
#include "search/best_fit.hpp"
#include "search/guesses.hpp"

namespace diffeo::shape {
namespace {

/// Two sequences in the form that the search needs. They are copied only if that changes them.
class SearchProblem {
 public:
  SearchProblem(const Sequence& a, const Sequence& b, const AlignOptions& options)
      : a_(a, options),
        b_(b, options),
        pair_{a_.vectors(), b_.vectors(), options.closed,
              options.rotation && a.dimension() > 1 ? a.dimension() : 0} {}

  const VectorPair& pair() const { return pair_; }

  std::vector<Cell> path_of(const Warp& warp) const {
    return path_of_warp(warp, a_.sequence().times, b_.sequence().times);
  }

  Placement placement_of(const Fit& fit) const {
    const Sequence& a = a_.sequence();
    const Sequence& b = b_.sequence();
    Warp warp = warp_of_path(fit.path, a.times, b.times);
    const bool turned = fit.rotation.size() > 0;
    const double least = turned ? energy(a, rotated(b, fit.rotation), warp) : energy(a, b, warp);
    return {std::move(warp), turned ? fit.rotation : no_rotation(a.dimension()), least, fit.route,
            fit.exact};
  }

 private:
  class Operand {
   public:
    Operand(const Sequence& given, const AlignOptions& options) : given_(given) {
      // A closed path is cut at a node of the grid, so a polygon with few sides needs more nodes.
      if (options.closed && given.size() < tuning::kFewestClosedSegments) {
        finer_ =
            subdivided(given, (tuning::kFewestClosedSegments + given.size() - 1) / given.size());
      }
      if (options.penalty > 0) penalised_ = with_penalty(sequence(), options.penalty).vectors;
    }

    const Sequence& sequence() const { return finer_ ? *finer_ : given_; }
    const Matrix<double>& vectors() const { return penalised_ ? *penalised_ : sequence().vectors; }

   private:
    const Sequence& given_;
    std::optional<Sequence> finer_;
    std::optional<Matrix<double>> penalised_;
  };

  Operand a_;
  Operand b_;
  VectorPair pair_;
};

/// What `find` finds against b or, if `mirror`, against its mirror image, as a placement of b.
Placement mirrored_if(bool mirror, const Sequence& b,
                      FunctionRef<Placement(const Sequence&)> find) {
  if (!mirror) return find(b);
  Sequence image = b;
  image.vectors.rightCols(1) *= -1;
  Placement placement = find(image);
  placement.rotation.rightCols(1) *= -1;
  return placement;
}

Placement search_near(const Warp& warp, const Matrix<double>& rotation, const Sequence& a,
                      const Sequence& b, const AlignOptions& options) {
  const SearchProblem problem(a, b, options);
  const VectorPair& pair = problem.pair();
  if (!pair.closed) {
    if (auto exact = match_runs(pair.q, pair.r)) return problem.placement_of({std::move(*exact)});
  }
  Matcher matcher(pair);
  Fit fit = matcher.fit(problem.path_of(warp), pair.turning > 0 ? rotation : Matrix<double>());
  Fit near = matcher.search_near(fit, std::min(options.depth, tuning::kLocalMoves));
  if (matcher.energy(near) < tuning::kHopeless * matcher.energy(fit)) fit = std::move(near);
  matcher.refine(fit, tuning::kFollowingTolerance);
  return problem.placement_of(fit);
}

}  // namespace

Placement search(const Sequence& a, const Sequence& b, const AlignOptions& options) {
  if (options.free != Free::none) return search_free(a, b, options);
  if (is_constrained(options)) return search_constrained(a, b, options);
  const CanonicalPair canonical(a, b, options.closed);
  const SearchProblem problem(canonical.first(), canonical.second(), options);
  Placement placement = problem.placement_of(best_fit(problem.pair(), options));
  canonical.restore(placement);
  return placement;
}

Placement search(const Sequence& a, const Sequence& b, Facing facing, const AlignOptions& options) {
  const auto turning_round = [&](const Sequence& x, const Sequence& y) {
    return mirrored_if(facing.mirrored, y, [&](const Sequence& image) {
      if (!facing.reversed) return search(x, image, options);
      return search(x, reversed(image, options.transform, options.closed), options);
    });
  };
  // Turning a round instead is the same problem, unless the options name places. Always turning the
  // same one keeps the search symmetric.
  const bool has_places = !options.landmarks.empty() || options.free != Free::none;
  if (!(facing.reversed || facing.mirrored) || has_places || !precedes(b, a))
    return turning_round(a, b);
  Placement placement = turning_round(b, a);
  const auto as_seen = [&](const Vector<double>& knots,
                           const Sequence& sequence) -> Vector<double> {
    if (!facing.reversed) return knots;
    return last_time(sequence, options.closed) - knots.reverse().array();
  };
  placement.warp = warp_through(as_seen(placement.warp.s, a), as_seen(placement.warp.t, b));
  placement.rotation = placement.rotation.transpose().eval();
  return placement;
}

Placement search_roughly(const Sequence& a, const Sequence& b, const AlignOptions& options) {
  const SearchProblem problem(a, b, options);
  Matcher matcher(problem.pair());
  Fit fit = matcher.fit(promising_guesses(problem.pair())[0],
                        std::min(options.depth, tuning::kLocalMoves));
  matcher.refine(fit, tuning::kFollowingTolerance);
  return problem.placement_of(fit);
}

Placement search_from(const Alignment& earlier, const Sequence& a, const Sequence& b,
                      const AlignOptions& options) {
  return mirrored_if(earlier.reflected, b, [&](const Sequence& image) {
    if (is_constrained(options)) return search(a, image, options);
    Matrix<double> rotation = earlier.rotation;
    if (earlier.reflected) rotation.rightCols(1) *= -1;
    return search_near(earlier.warp, rotation, a, image, options);
  });
}

}  // namespace diffeo::shape
