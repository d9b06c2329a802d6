#include "diffeo/shape/search/parts.hpp"

#include <algorithm>
#include <cmath>

#include "diffeo/shape/elastic/decompositions.hpp"
#include "diffeo/shape/elastic/energy.hpp"
#include "diffeo/shape/elastic/procrustes.hpp"
#include "diffeo/shape/search/canonical.hpp"
#include "diffeo/shape/solvers/part_scan.hpp"
#include "diffeo/shape/solvers/tuning.hpp"
#include "search/arc_length.hpp"

namespace diffeo::shape {
namespace {

/// A stretch of the whole, by mass.
struct Span {
  double from = 0;
  double to = 0;
};

/// The search for one part in one whole. It keeps the best stretch that it has tried.
class PartSearch {
 public:
  PartSearch(const Sequence& part, const Sequence& whole, const AlignOptions& options)
      : part_(part),
        whole_(whole),
        on_part_(part),
        on_whole_(whole),
        options_(options),
        free_start_(options.free != Free::end),
        free_end_(options.free != Free::start) {
    options_.free = Free::none;
  }

  Placement run() {
    if (on_part_.total() == 0 || on_whole_.total() == 0) {
      // What stands still matches an instant.
      const double start = free_end_ ? 0 : 1 - kInstant;
      attempt(on_whole_.total() == 0 ? Stretch{} : Stretch{start, start + kInstant});
    } else if (!options_.rotation && !options_.scale) {
      scan_and_attempt(no_rotation(part_.dimension()), on_part_.total());
    } else {
      for (const Span span : rigid_guesses()) attempt(stretch_of(span, kInstant));
      for (int round = 0; round < tuning::kPoseRounds; ++round) {
        if (!scan_and_attempt(best_.rotation, expected_mass())) break;
      }
    }
    for (int round = 0; round < tuning::kPoseRounds && best_.energy > 0; ++round) {
      if (on_part_.total() == 0 || !attempt(stretch_of(span_by_length(), kInstant))) break;
    }
    if (on_whole_.total() < 4 * on_part_.total()) attempt({});
    return embedded();
  }

 private:
  static constexpr double kInstant = 1e-9;

  /// Aligns the part with this stretch, and says whether that is clearly the best so far.
  bool attempt(Stretch stretch) {
    Sequence piece = excerpt(whole_, stretch);
    if (options_.scale) piece.vectors.normalize();
    Placement placement = search(part_, piece, options_);
    const double cost = placement.energy + options_.penalty * warp_penalty(placement.warp);
    const bool progress = cost < (1 - tuning::kQuickTolerance) * cost_;
    if (cost < cost_) {
      best_ = std::move(placement);
      best_.on_b = stretch;
      cost_ = cost;
    }
    return progress;
  }

  /// The mass that an exact copy of the part would have.
  double expected_mass() const {
    if (!options_.scale) return on_part_.total();
    return on_whole_.mass_at(best_.on_b.end) - on_whole_.mass_at(best_.on_b.start);
  }

  /// Mass does not tell where in a pause a stretch ends. So within the part `slack` of its mass,
  /// each end goes where the pace of the middle would put it.
  Stretch stretch_of(Span span, double slack) const {
    span = {std::max(span.from, 0.0), std::min(span.to, on_whole_.total())};
    const double mass = span.to - span.from;
    const double t0 = on_part_.time_at(0.1 * on_part_.total());
    const double t1 = on_part_.time_at(0.9 * on_part_.total());
    const double s0 = on_whole_.time_at(span.from + 0.1 * mass);
    const double s1 = on_whole_.time_at(span.from + 0.9 * mass);
    const auto near = [&](double end, double t) {
      const double margin = slack * std::abs(mass);
      return std::clamp(s0 + (t - t0) * (s1 - s0) / (t1 - t0), on_whole_.time_at(end - margin),
                        on_whole_.time_at(end + margin));
    };
    const double start = free_start_ ? std::min(near(span.from, 0), 1 - kInstant) : 0;
    return {start, free_end_ ? std::max(near(span.to, 1), start + kInstant) : 1};
  }

  /// So many even segments of the part show its shape.
  Index segments_to_scan() const {
    Index count = tuning::kFewestPartSegments;
    const auto kept = [&] {
      return on_part_.evened(0, on_part_.total() / count, count).squaredNorm();
    };
    while (count < std::min(4 * part_.size(), tuning::kMostPartSegments) && kept() < 0.9 * count)
      count *= 2;
    return count;
  }

  /// Scans the whole for a stretch of about this mass, with the whole turned by `rotation`.
  bool scan_and_attempt(const Matrix<double>& rotation, double mass) {
    constexpr Index kAtOnce = 1024;
    constexpr double kLastPlace = 2e9;
    // With one end tied, a stretch of four times the mass has more energy than none.
    const bool tied = !free_start_ || !free_end_;
    const double reach = tied ? std::min(4 * mass, on_whole_.total()) : on_whole_.total();
    const double most = std::ceil(mass / reach * tuning::kMostWholeSegments);
    const auto count = static_cast<Index>(std::clamp<double>(most, 1, segments_to_scan()));
    const double step = std::max(mass / count, reach / tuning::kMostWholeSegments);

    // The scan starts at the tied end.
    const double way = free_end_ ? 1 : -1;
    const double origin = free_end_ ? 0 : on_whole_.total();
    const Matrix<double> q =
        on_part_.evened(free_end_ ? 0 : on_part_.total(), way * on_part_.total() / count, count);
    Arena arena;
    PartScan scan(rotated_rows(q, rotation.transpose()), arena);
    Span best{0, std::min(step, reach)};
    float least = 1;
    const auto steps = static_cast<Index>(std::ceil(reach / step));
    for (Index first = 0; first < steps; first += kAtOnce) {
      const Matrix<double> r = on_whole_.evened(origin + way * first * step, way * step,
                                                std::min(kAtOnce, steps - first));
      for (Index j = 0; j < r.rows(); ++j) {
        const double end = std::min((first + j + 1) * step, reach);
        scan.push(r.row(j), static_cast<std::int32_t>(end / reach * kLastPlace), !tied);
        if (scan.energy() >= least) continue;
        least = scan.energy();
        best = {scan.start() / kLastPlace * reach, end};
      }
    }
    if (!free_end_) best = {origin - best.to, origin - best.from};
    return attempt(stretch_of(best, 0.5 / count));
  }

  /// The stretches that match best without a warp, each at its own rotation and scale.
  std::vector<Span> rigid_guesses() const {
    constexpr Index kCount = tuning::kRigidSegments;
    const Matrix<double> q = on_part_.evened(0, on_part_.total() / kCount, kCount).normalized();
    const double total = on_whole_.total();
    std::vector<std::pair<double, Span>> scores;
    double mass = options_.scale ? total : std::clamp(on_part_.total(), 1e-4 * total, total);
    for (int size = 0; size < (options_.scale ? tuning::kPartSizes : 1); ++size) {
      const int shifts =
          free_start_ && free_end_ ? static_cast<int>((total / mass - 1) * kCount) + 1 : 0;
      for (int shift = 0; shift <= shifts; ++shift) {
        const double from = (total - mass) * (!free_end_ ? 1 : shift / std::max(1.0 * shifts, 1.0));
        const Matrix<double> r = on_whole_.evened(from, mass / kCount, kCount).normalized();
        const Matrix<double> cross = product(q, r, {.transpose_a = true});
        const double gain = options_.rotation && q.cols() > 1
                                ? nearest_rotation(cross).cwiseProduct(cross).sum()
                                : cross.trace();
        scores.emplace_back(-gain, Span{from, from + mass});
      }
      mass *= tuning::kPartSizeStep;
    }
    std::ranges::stable_sort(scores, {}, &std::pair<double, Span>::first);
    std::vector<Span> spans(std::min(std::ssize(scores), tuning::kRigidGuesses));
    for (std::size_t k = 0; k < spans.size(); ++k) spans[k] = scores[k].second;
    return spans;
  }

  /// The time of the part's sharpest bend between two parts of its mass, but not too near an end.
  double sharpest_bend(double from, double to) const {
    double best = on_part_.time_at((from + to) / 2 * on_part_.total());
    double sharpest = 0;
    double done = 0;
    for (Index i = 0, before = 0; i < part_.size(); ++i) {
      const auto q = part_.vectors.row(i);
      if (q.isZero(0)) continue;
      const double bend = (1 - q.normalized().dot(part_.vectors.row(before).normalized())) *
                          std::min(done, 1 - done);
      if (done > from && done <= to && bend > sharpest) {
        sharpest = bend;
        best = part_.times[i];
      }
      done += q.squaredNorm() / on_part_.total();
      before = i;
    }
    return best;
  }

  /// Bends match even if the ends are a little off. From them, this measures out the part's own
  /// length on the whole, which is exact for a copy.
  Span span_by_length() const {
    const auto on_b = [&](double t) {
      return on_whole_.mass_at(std::lerp(best_.on_b.start, best_.on_b.end, best_.warp(t)));
    };
    const double anchor = !free_start_ ? 0
                          : !free_end_ ? 1
                                       : sharpest_bend(0, options_.scale ? 0.5 : 1);
    double ratio = 1;
    if (options_.scale) {
      const double other = free_end_ ? sharpest_bend(0.5, 1) : sharpest_bend(0, 0.5);
      ratio = (on_b(other) - on_b(anchor)) / (on_part_.mass_at(other) - on_part_.mass_at(anchor));
    }
    const double from = on_b(anchor) - ratio * on_part_.mass_at(anchor);
    return {from, from + ratio * on_part_.total()};
  }

  /// The best placement, with a warp over all of the whole.
  Placement embedded() {
    const Index knots = best_.warp.size();
    Vector<double> t(knots + 2);
    Vector<double> s(knots + 2);
    t << 0, best_.warp.t, 1;
    s << 0, best_.on_b.start + (best_.on_b.end - best_.on_b.start) * best_.warp.s.array(), 1;
    best_.warp = warp_through(t, s);
    best_.exact = false;
    return std::move(best_);
  }

  const Sequence& part_;
  const Sequence& whole_;
  ArcLength on_part_;
  ArcLength on_whole_;
  AlignOptions options_;
  bool free_start_;
  bool free_end_;
  Placement best_;
  double cost_ = HUGE_VAL;
};

}  // namespace

Placement search_part(const Sequence& a, const Sequence& b, const AlignOptions& options) {
  return PartSearch(a, b, options).run();
}

Placement search_free(const Sequence& a, const Sequence& b, const AlignOptions& options) {
  if (options.free == Free::inside) return search_part(a, b, options);
  const double norm_a = a.vectors.norm();
  const double norm_b = b.vectors.norm();
  if (norm_b < norm_a || (norm_b == norm_a && precedes(b, a)))
    return inverse(search_free(b, a, options));
  Placement shorter = search_part(a, b, options);
  // No stretch of the shorter curve can make up for the difference of the norms.
  if (std::sqrt(shorter.energy) <= norm_b - norm_a) return shorter;
  Placement longer = search_part(b, a, options);
  return longer.energy < shorter.energy ? inverse(std::move(longer)) : std::move(shorter);
}

Placement inverse(Placement placement) {
  placement.warp = inverse(placement.warp);
  placement.rotation = placement.rotation.transpose().eval();
  std::swap(placement.on_a, placement.on_b);
  return placement;
}

Sequence excerpt(const Sequence& sequence, Stretch stretch) {
  const double length = stretch.end - stretch.start;
  const Index first = interval_of(sequence.times, stretch.start + 1e-12 * length);
  const Index count =
      interval_of(sequence.times, stretch.end - 1e-12 * length - kTimeRounding) + 1 - first;
  const auto times = sequence.times.segment(first, count + 1).array();
  Sequence result{sequence.vectors.middleRows(first, count), (times - stretch.start) / length};
  result.times[0] = 0;
  result.times[count] = 1;
  const auto durations = [=](const auto& x) { return x.tail(count) - x.head(count); };
  result.vectors.array().colwise() *=
      (length * durations(result.times).array() / durations(times)).sqrt().eval();
  return result;
}

Warp matched_warp(const Alignment& match) {
  if (match.closed) return match.warp;
  const auto within = [](const Vector<double>& knots, Stretch stretch) -> Vector<double> {
    return ((knots.array() - stretch.start) / (stretch.end - stretch.start)).max(0).min(1);
  };
  return warp_through(within(match.warp.t, match.on_a), within(match.warp.s, match.on_b));
}

}  // namespace diffeo::shape
