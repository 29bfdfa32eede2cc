#pragma once

#include "runtime/platform/cpu_features.h"

// For plain loops that the compiler vectorises, in templates with too many instances for
// microkernels. x86's baseline has narrow vectors, and none that round or multiply integers.
namespace forge::rt {

#if defined(FORGE_ARCH_X86_64) && defined(__GNUC__) && !defined(FORGE_WITHOUT_avx2)
#define FORGE_HAS_WIDE_LOOPS
constexpr bool kHasWideLoops = true;

template <auto Loop, typename = decltype(Loop)>
struct Avx2Copy;

template <auto Loop, typename Result, typename... Arguments>
struct Avx2Copy<Loop, Result (*)(Arguments...)> {
  [[gnu::target("avx2"), gnu::flatten]] static Result run(Arguments... arguments) {
    return Loop(arguments...);
  }
};
#else
constexpr bool kHasWideLoops = false;
#endif

// The function, or a copy of it that is compiled for AVX2. That has no fused multiply-adds, so its
// results are the same. The loops must be in the function itself, or in small ones that it calls.
template <auto Loop>
auto widest([[maybe_unused]] CpuFeatures cpu) {
#ifdef FORGE_HAS_WIDE_LOOPS
  if (has_all(cpu, CpuFeatures::avx2)) return Avx2Copy<Loop>::run;
#endif
  return Loop;
}

}  // namespace forge::rt
