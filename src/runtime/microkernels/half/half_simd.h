#pragma once

#include <cstring>

#include "runtime/shape.h"

// Halves is a vector of eight float16 numbers, and Floats is the same eight in float32. The fp16
// copy of a microkernel computes with NEON. The baseline copy emulates each of those instructions,
// so that forge can measure a model's error on any host.
#ifdef FORGE_ISA_fp16
#include "runtime/microkernels/half/half_simd_neon.h"
#else
#include "runtime/microkernels/half/half_simd_emulated.h"
#endif

namespace forge::rt::FORGE_ISA::halves {

// A library never emulates, so its baseline copies are empty.
constexpr bool kIsUsed = kIsNative || kInDriver;

constexpr Dim kLanes = 8;

FORGE_INLINE Dim smaller(Dim a, Dim b) {
  return a < b ? a : b;
}

FORGE_INLINE Halves clamp(const Halves& x, const Halves& low, const Halves& high) {
  return min(max(x, low), high);
}

// The other lanes are zeros.
inline Halves load_part(const f16* from, Dim count) {
  f16 lanes[kLanes] = {};
  std::memcpy(lanes, from, count * sizeof(f16));
  return load(lanes);
}

inline void store_part(f16* to, const Halves& x, Dim count) {
  f16 lanes[kLanes];
  store(lanes, x);
  std::memcpy(to, lanes, count * sizeof(f16));
}

}  // namespace forge::rt::FORGE_ISA::halves
