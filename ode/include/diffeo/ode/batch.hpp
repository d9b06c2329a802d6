/// @file
/// The solver of solve.hpp, compiled once for large states, with its stages in an Arena.
///
///     const auto decay = [](double, ConstMatrixMap<float> y, MatrixMap<float> slope) {
///       slope = -y;
///     };
///     solve_batch<float>(decay, states, 0, 1, {}, arena);
#pragma once

#include "diffeo/core/arena.hpp"
#include "diffeo/core/function_ref.hpp"
#include "diffeo/ode/options.hpp"
#include "diffeo/ode/stepper.hpp"

namespace diffeo::ode {

template <class S>
using BatchField = FunctionRef<void(double t, ConstMatrixMap<S> y, MatrixMap<S> slope)>;
template <class S>
using BatchObserver = FunctionRef<void(const Step<MatrixMap<S>>&)>;

/// As solve(). It takes at most 14 times the size of y from the arena, and gives that back.
template <class S>
Result<Statistics> solve_batch(
    BatchField<S> field, MatrixMap<S> y, double t0, double t1, const Options& options, Arena& arena,
    BatchObserver<S> observe = [](const Step<MatrixMap<S>>& /*step*/) {});

}  // namespace diffeo::ode
