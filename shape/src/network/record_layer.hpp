/// @file
/// Puts a layer on the tape as one operation, with the loops of kernels/warp_layers.hpp.
#pragma once

#include <memory>

#include "diffeo/shape/network/basis.hpp"
#include "kernels/warp_layers.hpp"

namespace diffeo::shape {

inline constexpr Index kWidestLanes = kLayerRows / 2;

/// Room for `count` numbers, aligned for the widest register, which an arena need not be.
inline void* room_for_packs(Arena& arena, Index count) {
  const std::span<double> room = arena.array<double>(count + kWidestLanes);
  void* start = room.data();
  std::size_t bytes = room.size_bytes();
  return std::align(kWidestLanes * sizeof(double), count * sizeof(double), start, bytes);
}

template <class Field>
autodiff::Var<double> record_layer(const char* name, const Field& field,
                                   autodiff::Var<double> state, autodiff::Var<double> weights) {
  assert(state.rows() % kLayerRows == 0);
  Arena& arena = state.tape().arena();
  MatrixMap<double> out = arena.matrix<double>(state.rows(), state.cols());
  const LayerPass pass{.rows = state.rows(),
                       .in = state.value().data(),
                       .out = out.data(),
                       .memo = room_for_packs(arena, Field::kMemo * state.rows()),
                       .state_has_adjoint = state.needs_gradient()};
  dispatch([&](auto set) { apply_layer<set>(field, pass); });

  return state.tape().record_in_place(name, {state, weights}, out, [=](auto, auto out_bar) {
    auto [in_bar, add] = state.adjoint_target();
    MatrixMap<double> w_bar = weights.adjoint();
    const Arena::Scope scope(state.tape().arena());
    const LayerAdjoints bar{
        .out = out_bar.data(),
        .in = in_bar.data(),
        .add_to_in = add,
        .weights = w_bar.data(),
        .sums = room_for_packs(state.tape().arena(), kWidestLanes * w_bar.size())};
    dispatch([&](auto set) { pull_back_layer<set>(field, pass, bar); });
  });
}

}  // namespace diffeo::shape
