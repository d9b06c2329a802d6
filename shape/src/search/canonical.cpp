#include "diffeo/shape/search/canonical.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace diffeo::shape {
namespace {

/// Features of the curve whose SRV a sequence is, which no rotation or change of start alters.
struct Signature {
  Index start = 0;    ///< If closed, the point farthest from the centre.
  double spread = 0;  ///< The mean squared distance of the points from their centre.
  double skew = 0;    ///< Whether the far points come early or late; reversal negates it.
};

Signature signature_of(ConstMatrixRef<double> q, bool closed) {
  const Index n = q.rows();
  const double total = q.squaredNorm();
  if (total == 0) return {};
  const Vector<double> masses = q.rowwise().squaredNorm() / total;
  const Vector<double> factors = (masses / total).cwiseSqrt();

  const Index count = closed ? n : n + 1;
  Vector<double> radii = Vector<double>::Zero(count);
  Vector<double> steps(n);
  Vector<double> coordinate = Vector<double>::Zero(n + 1);
  for (Index k = 0; k < q.cols(); ++k) {
    steps = factors.cwiseProduct(q.col(k));
    // Other transforms do not close up by themselves.
    if (closed) steps -= steps.sum() * masses;
    std::partial_sum(steps.begin(), steps.end(), coordinate.begin() + 1);
    radii.array() += (coordinate.head(count).array() - coordinate.head(count).mean()).square();
  }

  Signature signature{.spread = radii.mean()};
  if (closed) radii.maxCoeff(&signature.start);
  for (Index i = 1; i < n; ++i) {
    const double x = 2.0 * i / n - 1;
    signature.skew += x * (1 - x * x) * radii[(signature.start + i) % count];
  }
  return signature;
}

Sequence rearranged(const Sequence& sequence, double start, bool backwards) {
  Sequence result = started_at(sequence, start);
  if (backwards) {
    result.vectors.colwise().reverseInPlace();
    result.times = 1 - result.times.reverse().eval().array();
  }
  return result;
}

bool entries_precede(const Matrix<double>& x, const Matrix<double>& y) {
  return std::lexicographical_compare(x.data(), x.data() + x.size(), y.data(), y.data() + y.size());
}

}  // namespace

bool precedes(const Sequence& x, const Sequence& y) {
  if (x.size() != y.size()) return x.size() < y.size();
  if (x.vectors != y.vectors) return entries_precede(x.vectors, y.vectors);
  return entries_precede(x.times, y.times);
}

double spread_of(const Sequence& sequence, bool closed) {
  return signature_of(sequence.vectors, closed).spread;
}

CanonicalPair::CanonicalPair(const Sequence& a, const Sequence& b, bool closed) {
  const Signature of_a = signature_of(a.vectors, closed);
  const Signature of_b = signature_of(b.vectors, closed);
  start_a_ = a.times[of_a.start];
  start_b_ = b.times[of_b.start];
  backwards_ = of_a.skew + of_b.skew < 0;
  first_ = rearranged(a, start_a_, backwards_);
  second_ = rearranged(b, start_b_, backwards_);

  swapped_ = a.size() == b.size() && of_a.spread != of_b.spread ? of_b.spread > of_a.spread
                                                                : precedes(second_, first_);
  if (swapped_) std::swap(first_, second_);
}

void CanonicalPair::restore(Placement& placement) const {
  Vector<double>& t = placement.warp.t;
  Vector<double>& s = placement.warp.s;
  if (swapped_) {
    t.swap(s);
    placement.rotation = placement.rotation.transpose().eval();
  }
  if (backwards_) {
    t = 1 - t.reverse().eval().array();
    s = 1 - s.reverse().eval().array();
  }
  t.array() += start_a_;
  s.array() += start_b_;
  placement.warp = warp_through(t, s);
}

}  // namespace diffeo::shape
