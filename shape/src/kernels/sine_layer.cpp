// With u = sum w_n f_n, a layer maps the state (x, J) to (x + u(x), J (1 + u'(x))).

#include <algorithm>

#include "kernels/harmonics.hpp"
#include "kernels/warp_layers.hpp"

namespace diffeo::shape {
inline namespace DIFFEO_INSTRUCTION_SET {

/// What the pullback needs of a Pack of points.
struct SineLayerMemo {
  Doubles sin, cos;  // Of pi x.
  Doubles slope;     // 1 + u'
  Doubles bend;      // u''
};
static_assert(sizeof(SineLayerMemo) == SineField::kMemo * sizeof(Doubles));

}  // namespace DIFFEO_INSTRUCTION_SET

template <InstructionSet kSet>
void apply_layer(const SineField& field, const LayerPass& pass) {
  const auto [count, amplitudes, w_value, w_slope, w_bend] = field;
  const Index rows = pass.rows;
  const double* in = pass.in;
  double* out = pass.out;
  auto* memos = static_cast<SineLayerMemo*>(pass.memo);
  // A loop of their own lets the processor overlap the long series of several Packs.
  for (Index i = 0; i < rows; i += kDoubleLanes) {
    const auto [sin, cos] = packed::sin_cos_pi(load(in + i));
    memos[i / kDoubleLanes].sin = sin;
    memos[i / kDoubleLanes].cos = cos;
  }
  // Each harmonic waits for the one before, so two Packs take turns.
  for (Index i = 0; i < rows; i += 2 * kDoubleLanes) {
    SineLayerMemo* memo = memos + i / kDoubleLanes;
    Harmonics harmonics[2] = {{memo[0].sin, memo[0].cos}, {memo[1].sin, memo[1].cos}};
    Doubles shift[2] = {}, slope[2] = {splat(1.0), splat(1.0)}, bend[2] = {};
    for (Index n = 0; n < count; ++n) {
      for (int p = 0; p < 2; ++p) {
        shift[p] += w_value[n] * harmonics[p].sin;
        slope[p] += w_slope[n] * harmonics[p].cos;
        bend[p] += w_bend[n] * harmonics[p].sin;
        harmonics[p].advance();
      }
    }
    for (int p = 0; p < 2; ++p) {
      const Index row = i + p * kDoubleLanes;
      memo[p].slope = slope[p];
      memo[p].bend = bend[p];
      store(out + row, packed::clamp(load(in + row) + shift[p], 0, 1));  // Against rounding.
      store(out + rows + row, load(in + rows + row) * slope[p]);
    }
  }
}

template <InstructionSet kSet>
void pull_back_layer(const SineField& field, const LayerPass& pass, const LayerAdjoints& bar) {
  const Index count = field.count;
  const Index rows = pass.rows;
  const double* in = pass.in;
  const auto* memos = static_cast<const SineLayerMemo*>(pass.memo);
  auto* sums = static_cast<Doubles*>(bar.sums);
  std::fill_n(sums, count, Doubles{});

  // Passes a Pack's adjoints on to the state, and returns the harmonics that they weigh.
  const auto pull_back = [&](Index i) {
    const SineLayerMemo& memo = memos[i / kDoubleLanes];
    const Doubles shift_bar = load(bar.out + i);
    const Doubles jacobian_bar = load(bar.out + rows + i);
    const Doubles slope_bar = jacobian_bar * load(in + rows + i);
    put(bar.in + i, shift_bar * memo.slope + slope_bar * memo.bend, bar.add_to_in);
    put(bar.in + rows + i, jacobian_bar * memo.slope, bar.add_to_in);
    return Harmonics(memo.sin, memo.cos, shift_bar, slope_bar);
  };
  for (Index i = 0; i < rows; i += 2 * kDoubleLanes) {
    Harmonics first = pull_back(i), second = pull_back(i + kDoubleLanes);
    for (Index n = 0; n < count; ++n, first.advance(), second.advance()) {
      sums[n] += field.amplitudes[n] * (first.sin + second.sin) + (first.cos + second.cos);
    }
  }
  for (Index n = 0; n < count; ++n) bar.weights[n] += sum_of_lanes<double>(sums[n]);
}

template void apply_layer<kCompiledFor>(const SineField&, const LayerPass&);
template void pull_back_layer<kCompiledFor>(const SineField&, const LayerPass&,
                                            const LayerAdjoints&);

}  // namespace diffeo::shape
