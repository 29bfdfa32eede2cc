#pragma once

#include "runtime/for_each.h"
#include "runtime/platform/cpu_features.h"

// A microkernel is an inner loop that is compiled more than once: for the profile's baseline in
// namespace `base`, and for each CPU feature that it gains from in a namespace of that name. Its
// file defines it in forge::rt::FORGE_ISA, which the build sets for each copy, along with a macro
// for #if, such as FORGE_ISA_base or FORGE_ISA_dotprod.
//
//   FORGE_MICROKERNEL(add_rows, (avx512, avx2), const BroadcastRows& piece)
//
// declares the copies, the best first, and microkernel::add_rows(cpu), which returns the first one
// that those CpuFeatures allow, or else the baseline. Copies for other architectures are left out.
// The build reads these lists from the header beside each source, and compiles it for no others.
// An i8mm copy may use dot products too, and an avx512_vnni copy the rest of AVX-512.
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

// The build defines FORGE_WITHOUT_<feature> if the profile or the compiler has no such copies.
#if defined(FORGE_ARCH_X86_64) && !defined(FORGE_WITHOUT_avx2)
#define FORGE_IF_avx2(...) __VA_ARGS__
#else
#define FORGE_IF_avx2(...)
#endif

#if defined(FORGE_ARCH_X86_64) && !defined(FORGE_WITHOUT_avx512)
#define FORGE_IF_avx512(...) __VA_ARGS__
#else
#define FORGE_IF_avx512(...)
#endif

#if defined(FORGE_ARCH_X86_64) && !defined(FORGE_WITHOUT_avx512_vnni)
#define FORGE_IF_avx512_vnni(...) __VA_ARGS__
#else
#define FORGE_IF_avx512_vnni(...)
#endif

#if defined(FORGE_ARCH_ARM64) && !defined(FORGE_WITHOUT_fp16)
#define FORGE_IF_fp16(...) __VA_ARGS__
#else
#define FORGE_IF_fp16(...)
#endif

#if defined(FORGE_ARCH_ARM64) && !defined(FORGE_WITHOUT_dotprod)
#define FORGE_IF_dotprod(...) __VA_ARGS__
#else
#define FORGE_IF_dotprod(...)
#endif

#if defined(FORGE_ARCH_ARM64) && !defined(FORGE_WITHOUT_i8mm)
#define FORGE_IF_i8mm(...) __VA_ARGS__
#else
#define FORGE_IF_i8mm(...)
#endif
