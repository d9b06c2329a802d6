/// @file
/// Lets a build for any x86-64 CPU use wide registers where it finds them. CMake compiles each
/// module's src/kernels once for each instruction set, and the caller picks when it runs:
///
///     template <InstructionSet kSet> void kernel(float* x);  // in a header
///     template void kernel<kCompiledFor>(float*);            // in src/kernels, with its
///     definition dispatch([&](auto set) { kernel<set>(x); });
///
/// A kernel includes no Eigen, whose functions would have one name for all instruction sets.
#pragma once

#include <type_traits>

#include "diffeo/core/simd.hpp"

namespace diffeo {

/// The baseline is whatever the compiler's flags allow. Most builds have no other.
enum class InstructionSet { baseline, avx2, avx512 };

constexpr InstructionSet kCompiledFor = InstructionSet::DIFFEO_INSTRUCTION_SET;

/// Calls body(set), with the best set that this build and this CPU have, as a constant.
template <class Body>
void dispatch(Body body) {
#ifdef DIFFEO_DISPATCH
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    return body(std::integral_constant<InstructionSet, InstructionSet::avx512>());
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return body(std::integral_constant<InstructionSet, InstructionSet::avx2>());
  }
#endif
  body(std::integral_constant<InstructionSet, InstructionSet::baseline>());
}

}  // namespace diffeo
