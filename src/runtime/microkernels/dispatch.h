#pragma once

#include "runtime/platform/cpu_features.h"

// FORGE_TUNED(name, signature...) declares a routine that runtime/microkernels/ defines once for
// each instruction set, in namespace forge::rt::FORGE_ISA, and tuned_name(isa), which picks a copy.
//
// Each routine has symbols of its own, so a library holds only those that its kernels call. Their
// files must call no inline function from outside their own namespace, std::min included: the
// linker keeps one copy of such a function, which might be the AVX-512 one.
// NOLINTBEGIN(bugprone-macro-parentheses)
#if defined(__x86_64__) || defined(_M_X64)
#define FORGE_TUNED(name, ...)                   \
  namespace base {                               \
  void name(__VA_ARGS__);                        \
  }                                              \
  namespace avx2 {                               \
  void name(__VA_ARGS__);                        \
  }                                              \
  namespace avx512 {                             \
  void name(__VA_ARGS__);                        \
  }                                              \
  inline auto tuned_##name(Isa isa) {            \
    if (isa == Isa::avx512) return avx512::name; \
    if (isa == Isa::avx2) return avx2::name;     \
    return base::name;                           \
  }
#else
#define FORGE_TUNED(name, ...)    \
  namespace base {                \
  void name(__VA_ARGS__);         \
  }                               \
  inline auto tuned_##name(Isa) { \
    return base::name;            \
  }
#endif
// NOLINTEND(bugprone-macro-parentheses)
