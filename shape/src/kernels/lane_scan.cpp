#include "kernels/lane_scan.hpp"

#include <algorithm>
#include <array>

#include "kernels/stencil.hpp"

namespace diffeo::shape {
namespace {

/// The gains of one register's worth of candidates, from the lane `first` on.
template <int Depth, bool Planar>
Pack<float> gains_of_lanes(const LaneScan& scan, Index first) {
  constexpr int kMoves = kStencil.moves_up_to[Depth];
  constexpr Index kStep = kLanes<float>;  // From one node to the next.
  const Index n = scan.n;
  const Index m = scan.m;
  const Index dimension = Planar ? 2 : scan.dimension;
  const float* const q = scan.q;
  const float* const r = scan.r + first;
  float* unused = scan.scratch;
  const auto new_row = [&](float fill) {
    float* row = unused + Depth * kStep;
    unused = std::fill_n(unused, (Depth + m + 1) * kStep, fill);
    return row;
  };
  // The last rows, newest first.
  std::array<float*, Depth + 1> value;
  std::array<float*, Depth> gram;
  for (float*& row : value) row = new_row(kUnreached);
  for (float*& row : gram) row = new_row(0);
  std::fill_n(value[0], (m + 1) * kStep, 0.0F);

  for (Index i = 0; i < n; ++i) {
    for (float*& row : value) std::swap(row, value.back());
    for (float*& row : gram) std::swap(row, gram.back());
    const double diagonal = static_cast<double>(i) / n;
    const Index low = std::max<Index>((diagonal - scan.reach) * m, 0);
    const Index high = std::min<Index>((diagonal + scan.reach) * m + 2, m);
    // Left of the band, the rows hold gains from older rows, which a step along A can still reach.
    Pack<float> along_b = load(value[1] + low * kStep);
    store(value[0] + low * kStep, along_b);
    std::fill_n(gram[0] + (low - Depth + 1) * kStep, Depth * kStep, 0.0F);
    for (Index j = low + 1; j <= high; ++j) {
      Pack<float> product{};
      for (Index k = 0; k < dimension; ++k) {
        product += q[k * n + i] * load(r + (k * m + j - 1) * kScanLanes);
      }
      store(gram[0] + j * kStep, product > 0 ? product : Pack<float>{});

      Pack<float> best = load(value[1] + j * kStep);
#pragma GCC unroll 8
      for (int index = 0; index < kMoves; ++index) {
        const Pack<float> gain = gain_after(kStencil.moves[index], value, gram, j * kStep, kStep);
        best = gain > best ? gain : best;
      }
      along_b = best > along_b ? best : along_b;
      store(value[0] + j * kStep, along_b);
    }
  }
  return load(value[0] + m * kStep);
}

}  // namespace

template <InstructionSet kSet>
void scan_lanes(const LaneScan& scan) {
  const bool planar = scan.dimension == 2;
  const auto gains = scan.depth == 2
                         ? (planar ? gains_of_lanes<2, true> : gains_of_lanes<2, false>)
                         : (planar ? gains_of_lanes<3, true> : gains_of_lanes<3, false>);
  for (Index first = 0; first < scan.count; first += kLanes<float>) {
    store(scan.gains + first, gains(scan, first));
  }
}

template void scan_lanes<kCompiledFor>(const LaneScan&);

}  // namespace diffeo::shape
