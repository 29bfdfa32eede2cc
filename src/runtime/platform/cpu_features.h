#pragma once

#include <cstdint>

#include "runtime/platform/config.h"

#if defined(__x86_64__) || defined(_M_X64)
#define FORGE_ARCH_X86_64
#elif defined(__aarch64__) || defined(_M_ARM64)
#define FORGE_ARCH_ARM64
#endif

namespace forge::rt {

// What a processor has beyond its profile's baseline of SSE2, NEON or scalar code. The bits are
// independent, and each microkernel picks its own best copy for them (microkernels/dispatch.h).
enum class CpuFeatures : uint32_t {
  none = 0,

  // x86-64
  avx2 = 1U << 0,    // with FMA and F16C
  avx512 = 1U << 1,  // F, DQ, BW and VL
  avx512_vnni = 1U << 2,

  // AArch64
  dotprod = 1U << 8,
  i8mm = 1U << 9,
  fp16 = 1U << 10,  // arithmetic, and not just conversion

  // No processor has these. With them, forge itself asks for float16 arithmetic to be emulated, and
  // asks kernels for their reference loops.
  emulated_fp16 = 1U << 30,
  reference = 1U << 31,
};

constexpr CpuFeatures operator|(CpuFeatures a, CpuFeatures b) {
  return static_cast<CpuFeatures>(static_cast<uint32_t>(a) | static_cast<uint32_t>(b));
}

constexpr CpuFeatures operator&(CpuFeatures a, CpuFeatures b) {
  return static_cast<CpuFeatures>(static_cast<uint32_t>(a) & static_cast<uint32_t>(b));
}

constexpr CpuFeatures& operator|=(CpuFeatures& a, CpuFeatures b) {
  return a = a | b;
}

constexpr bool has_all(CpuFeatures cpu, CpuFeatures wanted) {
  return (cpu & wanted) == wanted;
}

// Always false in a shipped library, which so drops the reference loops.
constexpr bool is_reference(CpuFeatures cpu) {
  return kInDriver && has_all(cpu, CpuFeatures::reference);
}

// Those that this processor and its operating system support. A session reads them once, at create.
//
// On AArch64 that takes a call to the system, so it is left out unless cpu_features.cpp is compiled
// with FORGE_DETECT_ARM_FEATURES: a library whose microkernels have no such copy does not import
// it.
CpuFeatures detect_cpu_features();

}  // namespace forge::rt
