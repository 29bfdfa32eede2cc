#pragma once

#include "runtime/for_each.h"
#include "runtime/platform/cpu_features.h"

// A microkernel is an inner loop that is compiled more than once: for the profile's baseline in
// namespace `base`, and for each CPU feature that it gains from in a namespace of that name. Its
// file defines it in forge::rt::FORGE_ISA, which the build sets for each copy.
//
//   FORGE_MICROKERNEL(add_rows, (avx512, avx2), const BroadcastRows& piece)
//
// declares the copies, the best first, and microkernel::add_rows(cpu), which returns the first one
// that those CpuFeatures allow, or else the baseline. Copies for other architectures are left out.
//
// Each microkernel has symbols of its own, so a library holds only those that its kernels call.
// Their files must call no inline function from outside their own namespace, std::min included: the
// linker keeps one copy of such a function, which might be the AVX-512 one.

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORGE_MICROKERNEL(name, copies, ...)                          \
  namespace base {                                                    \
  void name(__VA_ARGS__);                                             \
  }                                                                   \
  FORGE_FOR_EACH(FORGE_DECLARE_COPY, name, base, FORGE_UNWRAP copies) \
  namespace microkernel {                                             \
  inline auto name([[maybe_unused]] CpuFeatures cpu) {                \
    FORGE_FOR_EACH(FORGE_PICK_COPY, name, cpu, FORGE_UNWRAP copies)   \
    return base::name;                                                \
  }                                                                   \
  }

#define FORGE_DECLARE_COPY(name, like, feature) \
  FORGE_IF_##feature(namespace feature { decltype(like::name) name; })

#define FORGE_PICK_COPY(name, cpu, feature) \
  FORGE_IF_##feature(if (has_all(cpu, CpuFeatures::feature)) return feature::name;)
// NOLINTEND(bugprone-macro-parentheses)

#ifdef FORGE_ARCH_X86_64
#define FORGE_IF_X86_64(...) __VA_ARGS__
#else
#define FORGE_IF_X86_64(...)
#endif

#ifdef FORGE_ARCH_ARM64
#define FORGE_IF_ARM64(...) __VA_ARGS__
#else
#define FORGE_IF_ARM64(...)
#endif

// The architecture of each feature.
#define FORGE_IF_avx2(...) FORGE_IF_X86_64(__VA_ARGS__)
#define FORGE_IF_avx512(...) FORGE_IF_X86_64(__VA_ARGS__)
#define FORGE_IF_avx512_vnni(...) FORGE_IF_X86_64(__VA_ARGS__)
#define FORGE_IF_dotprod(...) FORGE_IF_ARM64(__VA_ARGS__)
#define FORGE_IF_i8mm(...) FORGE_IF_ARM64(__VA_ARGS__)
#define FORGE_IF_fp16(...) FORGE_IF_ARM64(__VA_ARGS__)
