#pragma once

// The one way into Eigen's packet math. It gives the microkernels the widest float packet of the
// instruction set that they are being compiled for, or a lone float where there is none, and
// replaces those of Eigen's operations that are inexact or that differ between processors.

#ifndef EIGEN_FAST_MATH
#define EIGEN_FAST_MATH 0
#endif
#ifndef EIGEN_MPL2_ONLY
#define EIGEN_MPL2_ONLY
#endif
// Eigen looks for this macro alone, and cl.exe does not define it.
#if defined(_M_ARM64) && !defined(__ARM_NEON)
#define __ARM_NEON 1
#endif

// Eigen initialises this constant with a sum. On RISC-V, Clang leaves that to a static constructor.
#ifdef __riscv
#define lastp1(sum) lastp1(last, {})
#endif

#include <Eigen/Core>
#undef lastp1

#include "runtime/microkernels/hints.h"
#include "runtime/microkernels/wasm_packets.h"
#include "runtime/shape.h"

#if (defined(_M_ARM64) || defined(__aarch64__)) && !defined(EIGEN_VECTORIZE_NEON)
#error "Eigen is not using NEON, so this build would be scalar; is EIGEN_DONT_VECTORIZE defined?"
#endif

namespace forge::rt::FORGE_ISA {

#ifdef __wasm_simd128__
using Packet = Eigen::internal::Packet4f;
#else
using Packet = Eigen::internal::packet_traits<float>::type;
#endif

constexpr int kLanes = sizeof(Packet) / sizeof(float);
// Whether part of a packet is as quick to load and store as all of it.
constexpr bool kMasksAreFree = kLanes == 16;
#if defined(EIGEN_VECTORIZE_AVX512) || EIGEN_ARCH_ARM64
constexpr int kRegisters = 32;
#else
constexpr int kRegisters = 16;
#endif

using Eigen::internal::padd;
using Eigen::internal::pmadd;  // a * b + c, fused where the processor can
using Eigen::internal::pmul;
using Eigen::internal::psub;

FORGE_INLINE Packet splat(float value) {
  return Eigen::internal::pset1<Packet>(value);
}

FORGE_INLINE Packet load(const float* from) {
  return Eigen::internal::ploadu<Packet>(from);
}

// NEON's multiply-add overwrites its addend, so each sum needs its own copy of its first value.
// Copying a register takes a multiplier's turn on most Cortex cores, and a load does not. So there
// the compiler may not replace reload() with a copy of an earlier one.
#if defined(__aarch64__) && defined(__GNUC__)
constexpr bool kLoadsAddends = true;
FORGE_INLINE Packet reload(const float* from) {
  using Unaligned = float __attribute__((vector_size(16), aligned(4), may_alias));
  return *reinterpret_cast<const volatile Unaligned*>(from);
}
#else
constexpr bool kLoadsAddends = false;
FORGE_INLINE Packet reload(const float* from) {
  return load(from);
}
#endif

FORGE_INLINE void store(float* to, Packet value) {
  Eigen::internal::pstoreu(to, value);
}

// load_part() and store_part() touch only `count` floats, from 1 to kLanes. Other lanes read as 0.
#if defined(EIGEN_VECTORIZE_AVX512)
FORGE_INLINE __mmask16 first_lanes(Dim count) {
  return static_cast<__mmask16>((1U << count) - 1);
}
FORGE_INLINE Packet load_part(const float* from, Dim count) {
  return _mm512_maskz_loadu_ps(first_lanes(count), from);
}
FORGE_INLINE void store_part(float* to, Packet value, Dim count) {
  _mm512_mask_storeu_ps(to, first_lanes(count), value);
}
#elif defined(EIGEN_VECTORIZE_AVX2)
FORGE_INLINE Packet load_part(const float* from, Dim count) {
  const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
  return _mm256_maskload_ps(from,
                            _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(count)), lanes));
}
// AMD's masked store is slower than these branches.
FORGE_INLINE void store_part(float* to, Packet value, Dim count) {
  if (count == kLanes) return store(to, value);
  __m128 rest = _mm256_castps256_ps128(value);
  if ((count & 4) != 0) {
    _mm_storeu_ps(to, rest);
    rest = _mm256_extractf128_ps(value, 1);
    to += 4;
  }
  if ((count & 2) != 0) {
    _mm_storeu_si64(to, _mm_castps_si128(rest));
    rest = _mm_movehl_ps(rest, rest);
    to += 2;
  }
  if ((count & 1) != 0) _mm_store_ss(to, rest);
}
#else
FORGE_INLINE Packet load_part(const float* from, Dim count) {
  if (count == kLanes) return load(from);
  float lanes[kLanes] = {};
  FORGE_UNROLL
  for (int i = 0; i < kLanes - 1; ++i) {
    if (i < count) lanes[i] = from[i];
  }
  return load(lanes);
}
FORGE_INLINE void store_part(float* to, Packet value, Dim count) {
  if (count == kLanes) return store(to, value);
  float lanes[kLanes];
  store(lanes, value);
  FORGE_UNROLL
  for (int i = 0; i < kLanes - 1; ++i) {
    if (i < count) to[i] = lanes[i];
  }
}
#endif

// The same value, which the compiler must have computed before any later load. When Clang
// schedules for an in-order Arm core, it otherwise starts more loads than it has registers for.
FORGE_INLINE Packet in_order(Packet x) {
#if defined(EIGEN_VECTORIZE_NEON) && defined(__GNUC__)
  __asm__ volatile("" : "+w"(x));
#endif
  return x;
}

// Hints, which never fault. The second fetches only as far as the second-level cache.
#ifdef __GNUC__
FORGE_INLINE void prefetch(const float* address) {
  __builtin_prefetch(address);
}
FORGE_INLINE void prefetch_for_later(const float* address) {
  __builtin_prefetch(address, 0, 2);
}
#else
FORGE_INLINE void prefetch(const float*) {}
FORGE_INLINE void prefetch_for_later(const float*) {}
#endif

// A NaN in x stays a NaN, on every processor. The bounds are not NaN.
FORGE_INLINE Packet at_least(Packet x, Packet low) {
  return Eigen::internal::pmax(x, low);
}
FORGE_INLINE Packet at_most(Packet x, Packet high) {
  return Eigen::internal::pmin(x, high);
}
FORGE_INLINE Packet clamp(Packet x, Packet low, Packet high) {
  return at_most(at_least(x, low), high);
}

FORGE_INLINE float sum_of_lanes(Packet x) {
  return Eigen::internal::predux(x);
}

// NaN if either is.
FORGE_INLINE Packet maximum(Packet a, Packet b) {
  return Eigen::internal::pmax<Eigen::PropagateNaN>(a, b);
}
FORGE_INLINE Packet minimum(Packet a, Packet b) {
  return Eigen::internal::pmin<Eigen::PropagateNaN>(a, b);
}

// The larger, or `best` if x is NaN.
FORGE_INLINE Packet max_ignoring_nan(Packet best, Packet x) {
#ifdef EIGEN_VECTORIZE_NEON
  return vbslq_f32(vcgtq_f32(x, best), x, best);
#else
  return Eigen::internal::pmax(best, x);
#endif
}

// Correctly rounded, which Eigen's pdiv() is not on ARMv7.
FORGE_INLINE Packet divide(Packet a, Packet b) {
#if defined(EIGEN_VECTORIZE_NEON) && !EIGEN_ARCH_ARM64
  return Packet{a[0] / b[0], a[1] / b[1], a[2] / b[2], a[3] / b[3]};
#else
  return Eigen::internal::pdiv(a, b);
#endif
}

// NEON multiplies by one lane of a register, so that one load serves kLanes steps along K.
#ifdef EIGEN_VECTORIZE_NEON
#define FORGE_MULTIPLIES_BY_LANE
// a * b[Lane] + c
template <int Lane>
FORGE_INLINE Packet madd_lane(Packet a, Packet b, Packet c) {
#if EIGEN_ARCH_ARM64
  return vfmaq_laneq_f32(c, a, b, Lane);
#else
  // Clang splits the intrinsic into a product and a sum, and then runs out of registers.
  const float32x2_t pair = Lane < 2 ? vget_low_f32(b) : vget_high_f32(b);
  __asm__ volatile("vmla.f32 %q0, %q1, %P2[%c3]" : "+w"(c) : "w"(a), "t"(pair), "i"(Lane % 2));
  return c;
#endif
}
#endif

}  // namespace forge::rt::FORGE_ISA
