// The steps of the Karcher loop for sequences.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include "diffeo/core/parallel.hpp"
#include "diffeo/core/range.hpp"
#include "diffeo/shape/elastic/energy.hpp"
#include "diffeo/shape/elastic/procrustes.hpp"
#include "diffeo/shape/search/canonical.hpp"
#include "diffeo/shape/search/search.hpp"
#include "diffeo/shape/statistics/batch.hpp"
#include "statistics/centring.hpp"
#include "statistics/closure.hpp"
#include "statistics/components.hpp"
#include "statistics/envelope.hpp"
#include "statistics/sequence_mean.hpp"

namespace diffeo::shape {
namespace {

// The global search beats the local one by up to this part, without having found other matches.
constexpr double kSearchNoise = 5e-3;
// Not for functions, where it could turn a small rise into a fall.
constexpr double kOverstep = 1.5;
// The penalty that steadies the warps of noisy functions, as a part of the mean's total variation.
constexpr double kSteadying = 0.3;

class SequenceKind {
 public:
  struct Estimate {
    Sequence mean;
    double level = 0;
    std::vector<Alignment> matches;
    double variance = 0;
    double cost = 0;
  };

  SequenceKind(std::span<const Sequence> shapes, std::span<const Curve> functions,
               const MeanOptions& options, const Timers& timers)
      : shapes_(shapes),
        functions_(functions),
        options_(for_one_pair(options.align)),
        threads_(options.align.threads),
        tolerance_(options.tolerance),
        centres_(options.centre_warps && !options_.closed && !options_.rotation),
        keeps_times_(shapes[0].dimension() == 1 && share_a_clock(timers_among(shapes, timers))),
        order_(shapes.size()) {
    options_.method = Method::dp;
    // Ties are broken and sums are taken in this order, so that the order given plays no part.
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, [&](Index x, Index y) { return precedes(shapes[x], shapes[y]); });
    std::ranges::copy_if(order_, std::back_inserter(timers_),
                         [&](Index k) { return timers.empty() || timers[k]; });
  }

  Result<Estimate> start() const {
    Estimate first{.mean = median_shape(), .matches = std::vector<Alignment>(shapes_.size())};
    // Following the matches corrects a rough rotation, though not a wrong start or direction.
    if (options_.rotation && !options_.closed && options_.direction != Direction::best &&
        !options_.reflection && options_.band == 1) {
      place_all(first, [&](Index k) { return search_roughly(first.mean, shapes_[k], options_); });
    } else {
      DIFFEO_TRY(align_all(first, options_));
    }
    return first;
  }

  /// A short step follows one that failed, and so takes no risks.
  Result<Estimate> advance(Estimate estimate, double step) const {
    const bool bold = step >= 1;
    const std::vector<Matrix<double>> aligned = aligned_shapes(estimate);
    estimate.mean.vectors *= 1 - step;
    for (const Index k : order_) estimate.mean.vectors += step / count() * aligned[k];

    if (!functions_.empty()) {
      if (bold) drop_stray_wiggles(aligned, estimate.variance, estimate.mean.vectors);
      estimate.level = keep_within(aligned_functions(estimate), estimate.mean.vectors);
    }
    const bool is_srv = options_.transform == Transform::srv;
    const bool closed = options_.closed && is_srv && has_no_gap(shapes_[order_[0]].vectors);
    constrain(estimate.mean.vectors, closed, options_.scale && is_srv);
    if (centres_ && bold) centre(estimate);
    if (options_.rotation) turn_to_average_heading(estimate);
    follow_matches(estimate, bold);
    return estimate;
  }

  Result<bool> confirm(Estimate& estimate) const {
    const Estimate followed = estimate;
    DIFFEO_TRY(align_all(estimate, options_));
    for (const Index k : order_) {
      const Alignment& earlier = followed.matches[k];
      Alignment& match = estimate.matches[k];
      if (match.reversed != earlier.reversed || match.reflected != earlier.reflected ||
          cost_of(match) <= cost_of(earlier))
        continue;
      place(match, {earlier.warp, earlier.rotation, earlier.distance * earlier.distance});
    }
    add_up(estimate);
    return followed.cost - estimate.cost <=
           (tolerance_ + kSearchNoise) * followed.cost + rounding();
  }

  Result<void> align_all(Estimate& estimate, const AlignOptions& options) const {
    const auto align_one = [&](Index k) -> Result<void> {
      DIFFEO_ASSIGN(estimate.matches[k], align(estimate.mean, shapes_[k], options));
      return {};
    };
    DIFFEO_TRY(for_each_until_error(count(), threads_, {}, "", align_one));
    add_up(estimate);
    return {};
  }

  double rounding() const { return 1e-14 * shapes_[order_[0]].vectors.squaredNorm(); }

 private:
  Index count() const { return std::ssize(shapes_); }

  /// The shape of median spread, cut into about as many segments as the shapes have on average.
  Sequence median_shape() const {
    std::vector<double> spreads(shapes_.size());
    double segments = 0;
    for (const Index k : timers_) {
      spreads[k] = spread_of(shapes_[k], options_.closed);
      segments += static_cast<double>(shapes_[k].size());
    }
    std::vector<Index> ranked = timers_;
    std::ranges::stable_sort(ranked, {}, [&](Index k) { return spreads[k]; });
    const Sequence& middle = shapes_[ranked[ranked.size() / 2]];
    return subdivided(
        middle, std::max<Index>(std::lround(segments / std::ssize(ranked) / middle.size()), 1));
  }

  std::vector<Matrix<double>> aligned_shapes(const Estimate& estimate) const {
    std::vector<Matrix<double>> aligned(count());
    parallel_for(count(), threads_, [&](Index k, int) {
      aligned[k] =
          aligned_vectors(estimate.mean, shapes_[k], estimate.matches[k], options_.transform);
    });
    return aligned;
  }

  /// Their values at the mean's samples, a column each.
  Matrix<double> aligned_functions(const Estimate& estimate) const {
    Matrix<double> aligned(estimate.mean.size() + 1, count());
    parallel_for(count(), threads_, [&](Index place, int) {
      const Curve& function = functions_[order_[place]];
      const Alignment& match = estimate.matches[order_[place]];
      const Curve facing = match.reversed ? reversed(function, options_.closed) : function;
      aligned.col(place) = apply(match.warp, facing, estimate.mean.times);
    });
    return aligned;
  }

  /// Gives the mean's samples new times. The matches stay the same.
  void centre(Estimate& estimate) const {
    Sequence& mean = estimate.mean;
    const Vector<double> times = central_times(mean.times, estimate.matches, timers_);
    Warp back{times, mean.times};
    if (keeps_times_)
      back = warp_through(mean.times, evaluate(back, resample_keeping_extremes(mean, times)));
    if (!keeps_times_) mean.times = times;
    parallel_for(count(), threads_, [&](Index k, int) {
      estimate.matches[k].warp = compose(estimate.matches[k].warp, back);
    });
  }

  void turn_to_average_heading(Estimate& estimate) const {
    const Index d = estimate.mean.dimension();
    Matrix<double> sum = Matrix<double>::Zero(d, d);
    for (const Index k : order_) sum += estimate.matches[k].rotation.transpose();
    const Matrix<double> turn = nearest_rotation(sum);
    estimate.mean = rotated(estimate.mean, turn);
    for (Alignment& match : estimate.matches) {
      match.rotation = turn.lazyProduct(match.rotation).eval();
    }
  }

  /// Searches only near each match, which is much cheaper than searching anew. A bold search may
  /// leave a good match for a slightly worse one.
  void follow_matches(Estimate& estimate, bool bold) const {
    place_all(estimate, [&](Index k) {
      const Alignment& match = estimate.matches[k];
      const Sequence backwards =
          match.reversed ? reversed(shapes_[k], options_.transform, options_.closed) : Sequence{};
      const Sequence& facing = match.reversed ? backwards : shapes_[k];
      Placement found = search_from(match, estimate.mean, facing, options_);
      if (bold || options_.penalty > 0 || options_.band < 1) return found;
      const double kept = energy(estimate.mean, rotated(facing, match.rotation), match.warp);
      return kept < found.energy ? Placement{match.warp, match.rotation, kept} : found;
    });
  }

  void place_all(Estimate& estimate, FunctionRef<Placement(Index)> search) const {
    parallel_for(count(), threads_, [&](Index k, int) { place(estimate.matches[k], search(k)); });
    add_up(estimate);
  }

  static void place(Alignment& match, Placement found) {
    match.warp = std::move(found.warp);
    match.rotation = std::move(found.rotation);
    match.distance = std::sqrt(found.energy);
    if (match.arc) match.arc = 2 * std::asin(std::min(match.distance / 2, 1.0));
  }

  double cost_of(const Alignment& match) const {
    const double penalty = options_.penalty > 0 ? options_.penalty * warp_penalty(match.warp) : 0;
    return match.distance * match.distance + penalty;
  }

  void add_up(Estimate& estimate) const {
    estimate.variance = estimate.cost = 0;
    for (const Index k : order_) {
      estimate.variance += std::pow(estimate.matches[k].distance, 2) / count();
      estimate.cost += cost_of(estimate.matches[k]) / count();
    }
  }

  std::span<const Sequence> shapes_;
  std::span<const Curve> functions_;
  AlignOptions options_;
  int threads_;
  double tolerance_;
  bool centres_;
  bool keeps_times_;
  std::vector<Index> order_;
  std::vector<Index> timers_;
};

}  // namespace

void constrain(Matrix<double>& vectors, bool closed, bool on_sphere) {
  if (closed) close_gap(vectors);
  if (on_sphere) vectors.normalize();
}

Matrix<double> aligned_vectors(const Sequence& mean, const Sequence& shape, const Alignment& match,
                               Transform transform) {
  const Sequence backwards = match.reversed ? reversed(shape, transform, match.closed) : Sequence{};
  const Sequence& facing = match.reversed ? backwards : shape;
  Matrix<double> vectors = Matrix<double>::Zero(mean.size(), mean.dimension());
  for (const Piece& piece : pieces(mean.times, facing.times, match.warp)) {
    vectors.row(piece.i) += std::sqrt(piece.alpha * piece.beta) * facing.vectors.row(piece.j);
  }
  if (match.rotation.isIdentity(0)) return vectors;
  return rotated({std::move(vectors), {}}, match.rotation).vectors;
}

Result<LevelledMean> mean_of(std::span<const Sequence> sequences, Functions functions,
                             const MeanOptions& options, const Timers& timers) {
  DIFFEO_TRY(validate(options));
  if (options.align.free != Free::none) {
    return fail_field("free",
                      " needs curves for a mean: sequences have no times to complete them by");
  }
  if (options.components >= std::ssize(sequences)) {
    return fail_field("components", " is ", options.components, "; it must be from 0 to ",
                      sequences.size() - 1, ", one less than the number of shapes");
  }
  const SequenceKind kind(sequences, functions.curves, options, timers);
  LevelledMean result;
  SequenceMean& mean = result.mean;
  const KarcherOptions loop{.iterations = options.iterations,
                            .tolerance = options.tolerance,
                            .rounding = kind.rounding(),
                            .overstep = sequences[0].dimension() > 1 ? kOverstep : 1,
                            .progress = options.align.progress};
  DIFFEO_ASSIGN(SequenceKind::Estimate best, karcher_loop(kind, loop, mean));
  if (!mean.converged) {
    DIFFEO_TRY(kind.confirm(best));
    mean.history.back() = best.variance;
  }
  AlignOptions last = for_one_pair(options.align);
  // Where noisy functions are flat, an exact match follows what is left of the noise. Copies of one
  // function have the same noise.
  const double variation = best.mean.vectors.squaredNorm();
  const bool steadies = functions.noisy && !functions.curves.empty() && last.penalty == 0 &&
                        best.variance > 1e-9 * variation;
  if (steadies) last.penalty = kSteadying * variation;
  if (steadies || last.method != Method::dp) {
    DIFFEO_TRY(kind.align_all(best, last));
  }
  mean.sequence = std::move(best.mean);
  mean.matches = std::move(best.matches);
  mean.variance = best.variance;
  mean.penalty = last.penalty;
  mean.band = last.band;
  result.level = best.level;
  return result;
}

Result<void> validate(const MeanOptions& options) {
  DIFFEO_TRY(check_range("components", options.components, {.at_least = 0}));
  DIFFEO_TRY(check_range("iterations", options.iterations, {.at_least = 1}));
  DIFFEO_TRY(check_range("tolerance", options.tolerance, {.at_least = 0}));
  return validate(options.align);
}

Result<SequenceMean> karcher_mean(std::span<const Sequence> sequences, const MeanOptions& options) {
  DIFFEO_TRY(check_all(sequences, options.align));
  std::vector<Sequence> shapes(sequences.begin(), sequences.end());
  if (options.align.scale && options.align.transform == Transform::srv) {
    for (Sequence& shape : shapes) shape.vectors.normalize();
  }
  DIFFEO_ASSIGN(LevelledMean result, mean_of(shapes, {}, options));
  DIFFEO_TRY(add_components(result.mean, shapes, {}, options));
  return std::move(result.mean);
}

}  // namespace diffeo::shape
