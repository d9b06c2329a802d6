#include "diffeo/autodiff/linear_algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "diffeo/core/product.hpp"
#include "instantiate.hpp"

namespace diffeo::autodiff {
namespace {

template <class S>
void require_square(const char* name, Var<S> a) {
  DIFFEO_REQUIRE(a.rows() == a.cols(), name, ": the matrix is ", size_of(a), ", not square");
}

template <class S, class Expression>
MatrixMap<S> copy_in(Arena& arena, const Expression& value) {
  MatrixMap<S> copy = arena.matrix<S>(value.rows(), value.cols());
  return copy = value;
}

enum class Part { lower, unit_lower, upper };

/// A triangle of a square matrix, as a linear map.
template <class S>
struct Triangle {
  ConstMatrixMap<S> a;
  Part part;

  /// x = T^-1 x, or T^-T x. Halving the triangle leaves nearly all the work to `multiply`, which,
  /// unlike Eigen's solver, never touches the heap.
  void solve(MatrixRef<S> x, bool transposed = false, Index first = 0) const {
    const Index n = x.rows();
    const bool downwards = (part == Part::upper) == transposed;
    if (n <= 8) return substitute(x, transposed, downwards, first);
    const Index half = (n / 2 + 7) / 8 * 8;
    auto early = downwards ? x.topRows(half) : x.bottomRows(n - half);
    auto late = downwards ? x.bottomRows(n - half) : x.topRows(half);
    const auto coupling = part == Part::upper ? a.block(first, first + half, half, n - half)
                                              : a.block(first + half, first, n - half, half);
    solve(early, transposed, downwards ? first : first + half);
    late = -late;
    multiply<S>(late, coupling, early, {.transpose_a = transposed, .add = true});
    late = -late;
    solve(late, transposed, downwards ? first + half : first);
  }

  /// Sets the entries of m outside the triangle to 0.
  void keep_within(MatrixMap<S> m) const {
    for (Index j = 0; j < m.cols(); ++j) {
      (part == Part::upper ? m.col(j).tail(m.rows() - j - 1) : m.col(j).head(j)).setZero();
    }
  }

 private:
  void substitute(MatrixRef<S> x, bool transposed, bool downwards, Index first) const {
    const Index n = x.rows();
    for (Index step = 0; step < n; ++step) {
      const Index i = downwards ? step : n - 1 - step;
      for (Index k = downwards ? 0 : i + 1; k < (downwards ? i : n); ++k) {
        x.row(i) -= (transposed ? a(first + k, first + i) : a(first + i, first + k)) * x.row(k);
      }
      if (part != Part::unit_lower) x.row(i) /= a(first + i, first + i);
    }
  }
};

/// P A = L U, in a tape's memory.
template <class S>
struct Elimination {
  ConstMatrixMap<S> lu;
  std::span<const Index> swaps;

  static Elimination of(Var<S> a) {
    MatrixMap<S> factors = copy_in<S>(a.tape().arena(), a.value());
    VectorMap<Index> rows = a.tape().arena().template vector<Index>(a.rows());
    Index count = 0;
    Eigen::internal::partial_lu_inplace(factors, rows, count);  // PartialPivLU would allocate.
    return {{factors.data(), a.rows(), a.cols()}, {rows.data(), rows.data() + rows.size()}};
  }

  /// x = A^-1 x, or A^-T x.
  void solve(MatrixMap<S> x, bool transposed = false) const {
    const Triangle<S> l{lu, Part::unit_lower};
    const Triangle<S> u{lu, Part::upper};
    for (Index i = 0; i < x.rows() && !transposed; ++i) x.row(i).swap(x.row(swaps[i]));
    (transposed ? u : l).solve(x, transposed);
    (transposed ? l : u).solve(x, transposed);
    for (Index i = x.rows() - 1; i >= 0 && transposed; --i) x.row(i).swap(x.row(swaps[i]));
  }

  void keep_within(MatrixMap<S> /*m*/) const {}
};

/// X = A^-1 B has the pullback B_bar = A^-T X_bar and A_bar = -B_bar X^T.
template <class S, class Factor>
Var<S> record_solve(const char* name, Var<S> a, Var<S> b, Factor factor) {
  DIFFEO_REQUIRE(a.rows() == a.cols() && a.rows() == b.rows(), name, ": ", size_of(a), " and ",
                 size_of(b));
  const auto system = factor();
  const MatrixMap<S> solution = copy_in<S>(a.tape().arena(), b.value());
  system.solve(solution);
  return a.tape().record_in_place(name, {a, b}, solution, [a, b, system](auto x, auto x_bar) {
    Arena& arena = a.tape().arena();
    const MatrixMap<S> b_bar = copy_in<S>(arena, x_bar);
    system.solve(b_bar, true);
    b.add_to_adjoint(b_bar);
    if (!a.needs_gradient()) return;
    MatrixMap<S> outer = arena.matrix<S>(a.rows(), a.cols());
    multiply<S>(outer, b_bar, x, {.transpose_b = true});
    system.keep_within(outer);
    a.add_to_adjoint(-outer);
  });
}

/// The lower triangle of `a`, with its diagonal times `on_diagonal`.
template <class X, class S = ScalarOf<X>>
X lower_triangle(X a, ScalarOf<X> on_diagonal = 1) {
  return a * Matrix<S>::NullaryExpr(a.rows(), a.cols(), [=](Index i, Index j) {
           return i == j ? on_diagonal : static_cast<S>(i > j);
         });
}

/// dX = A^-1 (dB - dA X), where `solver` is the operation on Vars.
template <class S>
Dual<S> solve_with_tangents(Dual<S> a, Dual<S> b, Var<S> (*solver)(Var<S>, Var<S>)) {
  const Var<S> x = solver(a.value(), b.value());
  return {x, solver(a.value(), (b - matmul(a, x)).tangents())};
}

/// The Dual with the value y, whose tangents are differential(each tangent of a).
template <class S, class Differential>
Dual<S> with_differential(Var<S> y, Dual<S> a, Differential differential) {
  return {y,
          Dual<S>::from_stacked(a.tangents(), a.directions() - 1).linear(differential).stacked()};
}

}  // namespace

// With P = Phi(L^T L_bar), A_bar is the symmetric part of L^-T P L^-1.
template <class S>
Var<S> cholesky(Var<S> a) {
  require_square("cholesky", a);
  MatrixMap<S> factor = copy_in<S>(a.tape().arena(), (a.value() + a.value().transpose()) / 2);
  if (Eigen::LLT<Eigen::Ref<Matrix<S>>>(factor).info() != Eigen::Success) {
    factor.setConstant(std::numeric_limits<S>::quiet_NaN());
  }
  factor.template triangularView<Eigen::StrictlyUpper>().setZero();
  return a.tape().record_in_place("cholesky", {a}, factor, [a](auto y, auto y_bar) {
    const Triangle<S> l{y, Part::lower};
    MatrixMap<S> p = a.tape().arena().template matrix<S>(y.rows(), y.cols());
    multiply<S>(p, y, y_bar, {.transpose_a = true});
    l.keep_within(p);
    p.diagonal() /= 2;
    l.solve(p, true);
    // P^T, in place.
    for (Index j = 1; j < p.cols(); ++j) p.col(j).head(j).swap(p.row(j).head(j).transpose());
    l.solve(p, true);
    a.add_to_adjoint((p + p.transpose()) / 2);
  });
}

template <class S>
Var<S> solve(Var<S> a, Var<S> b) {
  return record_solve("solve", a, b, [a] { return Elimination<S>::of(a); });
}

template <class S>
Var<S> solve_lower(Var<S> a, Var<S> b) {
  return record_solve("solve_lower", a, b, [a] { return Triangle<S>{a.value(), Part::lower}; });
}

template <class S>
Var<S> solve_upper(Var<S> a, Var<S> b) {
  return record_solve("solve_upper", a, b, [a] { return Triangle<S>{a.value(), Part::upper}; });
}

// A_bar = y_bar A^-T.
template <class S>
Var<S> log_determinant(Var<S> a) {
  require_square("log_determinant", a);
  const Elimination<S> system = Elimination<S>::of(a);
  S total = 0;
  for (const S pivot : system.lu.diagonal()) total += std::log(std::abs(pivot));
  return a.tape().record(
      "log_determinant", {a}, Eigen::Matrix<S, 1, 1>(total), [a, system](auto, auto y_bar) {
        const MatrixMap<S> share =
            copy_in<S>(a.tape().arena(), y_bar(0, 0) * Matrix<S>::Identity(a.rows(), a.cols()));
        system.solve(share, true);
        a.add_to_adjoint(share);
      });
}

template <class S>
Dual<S> cholesky(Dual<S> a) {
  const Var<S> l = cholesky(a.value());
  return with_differential(l, a, [l](Var<S> change) {
    const Var<S> whitened =
        solve_lower(l, transpose(solve_lower(l, (change + transpose(change)) / 2)));
    return matmul(l, lower_triangle(whitened, 0.5));
  });
}

template <class S>
Dual<S> solve(Dual<S> a, Dual<S> b) {
  return solve_with_tangents(a, b, solve<S>);
}

template <class S>
Dual<S> solve_lower(Dual<S> a, Dual<S> b) {
  return solve_with_tangents(lower_triangle(a), b, solve_lower<S>);
}

template <class S>
Dual<S> solve_upper(Dual<S> a, Dual<S> b) {
  return solve_with_tangents(transpose(lower_triangle(transpose(a))), b, solve_upper<S>);
}

template <class S>
Dual<S> log_determinant(Dual<S> a) {
  const Var<S> y = log_determinant(a.value());
  const Var<S> slopes = transpose(inverse(a.value()));
  return with_differential(y, a, [slopes](Var<S> change) { return sum(slopes * change); });
}

#define DIFFEO_LINEAR_ALGEBRA(X, S)      \
  template X<S> cholesky(X<S>);          \
  template X<S> solve(X<S>, X<S>);       \
  template X<S> solve_lower(X<S>, X<S>); \
  template X<S> solve_upper(X<S>, X<S>); \
  template X<S> log_determinant(X<S>);
DIFFEO_INSTANTIATE(DIFFEO_LINEAR_ALGEBRA, Var)
DIFFEO_INSTANTIATE(DIFFEO_LINEAR_ALGEBRA, Dual)

}  // namespace diffeo::autodiff
