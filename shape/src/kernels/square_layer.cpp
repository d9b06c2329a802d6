// With the field (u, v), a layer maps the state (x, y, J) to (x + u, y + v, J det), where
// det = (1 + u_x) (1 + v_y) - u_y v_x.

#include <algorithm>
#include <utility>

#include "kernels/square_field.hpp"

namespace diffeo::shape {
namespace {

constexpr int kMaxInversionSteps = 2000;
constexpr double kLastNewtonError = 1e-8;  // The step from there reaches the rounding error.

/// What the pullback needs of a Pack of points.
struct SquareLayerMemo {
  packed::SinCos<Doubles> x, y;  // Of pi x and pi y.
  Doubles xx, xy, yx, yy;        // The layer's Jacobian matrix, by rows.
  Doubles det_x, det_y;          // The gradient of its determinant.

  Doubles det() const { return xx * yy - xy * yx; }
};
static_assert(sizeof(SquareLayerMemo) == SquareField::kMemo * sizeof(Doubles));

/// Returns the field (u, v) at the points of `memo`, and fills in the rest of it.
template <bool kSecondOrder>
std::pair<Doubles, Doubles> layer_field(const SquareField& field, SquareLayerMemo& memo) {
  WaveTable x, y;
  x.fill(field, memo.x);
  y.fill(field, memo.y);
  const Index rows = std::ssize(field.waves);
  const Index cols = field.frequency;
  const FieldJet u = field_jet<kSecondOrder>(field.coefficients, rows, cols, x, y);
  const FieldJet v = field_jet<kSecondOrder>(field.coefficients + rows * cols, rows, cols, y, x);
  memo.xx = 1 + u.a;
  memo.xy = u.c;
  memo.yx = v.c;
  memo.yy = 1 + v.a;
  memo.det_x = u.aa * memo.yy + memo.xx * v.ac - u.ac * memo.yx - memo.xy * v.cc;
  memo.det_y = u.ac * memo.yy + memo.xx * v.aa - u.cc * memo.yx - memo.xy * v.ac;
  return {u.value, v.value};
}

}  // namespace

template <InstructionSet kSet>
void apply_layer(const SquareField& field, const LayerPass& pass) {
  const Index rows = pass.rows;
  auto* memos = static_cast<SquareLayerMemo*>(pass.memo);
  const auto column = [&](Index i, Index col) { return load(pass.in + col * rows + i); };
  // A loop of their own lets the processor overlap the long series of several Packs.
  for (Index i = 0; i < rows; i += kDoubleLanes) {
    memos[i / kDoubleLanes].x = packed::sin_cos_pi(column(i, 0));
    memos[i / kDoubleLanes].y = packed::sin_cos_pi(column(i, 1));
  }
  // Only the adjoint of the state needs second derivatives.
  const auto field_at = pass.state_has_adjoint ? layer_field<true> : layer_field<false>;
  for (Index i = 0; i < rows; i += kDoubleLanes) {
    SquareLayerMemo& memo = memos[i / kDoubleLanes];
    const auto [u, v] = field_at(field, memo);
    store(pass.out + i, packed::clamp(column(i, 0) + u, 0, 1));  // Against rounding only.
    store(pass.out + rows + i, packed::clamp(column(i, 1) + v, 0, 1));
    store(pass.out + 2 * rows + i, column(i, 2) * memo.det());
  }
}

template <InstructionSet kSet>
void pull_back_layer(const SquareField& field, const LayerPass& pass, const LayerAdjoints& bar) {
  const Index rows = pass.rows;
  const Index waves = std::ssize(field.waves);
  const Index half = waves * field.frequency;
  const bool add = bar.add_to_in;
  const auto* memos = static_cast<const SquareLayerMemo*>(pass.memo);
  auto* sums = static_cast<Doubles*>(bar.sums);
  std::fill_n(sums, 2 * half, Doubles{});

  WaveTable x, y;
  for (Index i = 0; i < rows; i += kDoubleLanes) {
    const SquareLayerMemo& m = memos[i / kDoubleLanes];
    const Doubles x_bar = load(bar.out + i);
    const Doubles y_bar = load(bar.out + rows + i);
    const Doubles jacobian_bar = load(bar.out + 2 * rows + i);
    const Doubles det_bar = jacobian_bar * load(pass.in + 2 * rows + i);
    put(bar.in + i, x_bar * m.xx + y_bar * m.yx + det_bar * m.det_x, add);
    put(bar.in + rows + i, x_bar * m.xy + y_bar * m.yy + det_bar * m.det_y, add);
    put(bar.in + 2 * rows + i, jacobian_bar * m.det(), add);

    x.fill(field, m.x);
    y.fill(field, m.y);
    field_pullback(sums, waves, field.frequency, x, y, x_bar, det_bar * m.yy, -det_bar * m.yx);
    field_pullback(sums + half, waves, field.frequency, y, x, y_bar, det_bar * m.xx,
                   -det_bar * m.xy);
  }
  for (Index n = 0; n < half; ++n) {
    bar.weights[n] += field.scales[n] * sum_of_lanes<double>(sums[n]);
    bar.weights[half + n] += field.scales[n] * sum_of_lanes<double>(sums[half + n]);
  }
}

// Solves p + u(p) = target by Newton's method. Where a step fails to halve the error, the next is
// p -> target - u(p), which shrinks it for certain since u is a contraction.
template <InstructionSet kSet>
void undo_layer(const SquareField& field, Index count, double* xs, double* ys) {
  Doubles shift_x{}, shift_y{};  // Of the Pack before: on a grid, a good first guess.
  for (Index i = 0; i < count; i += kDoubleLanes) {
    const Doubles target_x = load_up_to(xs + i, count - i);
    const Doubles target_y = load_up_to(ys + i, count - i);
    Doubles x = packed::clamp(target_x + shift_x, 0, 1);
    Doubles y = packed::clamp(target_y + shift_y, 0, 1);
    Doubles best_error = splat(1e9), safe_x = x, safe_y = y;
    for (int step = 0; step < kMaxInversionSteps; ++step) {
      SquareLayerMemo m{packed::sin_cos_pi(x), packed::sin_cos_pi(y)};
      const auto [u, v] = layer_field<false>(field, m);
      const Doubles dx = x + u - target_x;
      const Doubles dy = y + v - target_y;
      const Doubles error = dx * dx + dy * dy;

      const auto use_newton =
          error <= best_error / 4 || error <= kLastNewtonError * kLastNewtonError;
      const auto on_safe_path = use_newton || (x == safe_x && y == safe_y);
      best_error = use_newton ? error : best_error;
      safe_x = on_safe_path ? packed::clamp(x - dx, 0, 1) : safe_x;
      safe_y = on_safe_path ? packed::clamp(y - dy, 0, 1) : safe_y;
      x = use_newton ? packed::clamp(x - (m.yy * dx - m.xy * dy) / m.det(), 0, 1) : safe_x;
      y = use_newton ? packed::clamp(y - (m.xx * dy - m.yx * dx) / m.det(), 0, 1) : safe_y;
      if (!(sum_of_lanes<double>(error) > kLastNewtonError * kLastNewtonError)) break;
    }
    shift_x = x - target_x;
    shift_y = y - target_y;
    store_up_to(xs + i, count - i, x);
    store_up_to(ys + i, count - i, y);
  }
}

template void apply_layer<kCompiledFor>(const SquareField&, const LayerPass&);
template void pull_back_layer<kCompiledFor>(const SquareField&, const LayerPass&,
                                            const LayerAdjoints&);
template void undo_layer<kCompiledFor>(const SquareField&, Index, double*, double*);

}  // namespace diffeo::shape
