#pragma once

// The operations of half_simd.h on AArch64 with float16 arithmetic.

#include <arm_neon.h>

#include "runtime/dtype.h"
#include "runtime/microkernels/hints.h"

namespace forge::rt::FORGE_ISA::halves {

constexpr bool kIsNative = true;

using Halves = float16x8_t;

FORGE_INLINE Halves load(const f16* from) {
  return vreinterpretq_f16_u16(vld1q_u16(&from->bits));
}

FORGE_INLINE void store(f16* to, Halves x) {
  vst1q_u16(&to->bits, vreinterpretq_u16_f16(x));
}

FORGE_INLINE Halves splat(float x) {
  return vdupq_n_f16(static_cast<float16_t>(x));
}

FORGE_INLINE Halves add(Halves a, Halves b) {
  return vaddq_f16(a, b);
}

FORGE_INLINE Halves subtract(Halves a, Halves b) {
  return vsubq_f16(a, b);
}

// GCC would otherwise fuse the product with a later sum, which the emulation does not.
FORGE_INLINE Halves multiply(Halves a, Halves b) {
  Halves product = vmulq_f16(a, b);
#ifndef __clang__
  __asm__("" : "+w"(product));
#endif
  return product;
}

FORGE_INLINE Halves divide(Halves a, Halves b) {
  return vdivq_f16(a, b);
}

// a * b + c, rounded once.
FORGE_INLINE Halves multiply_add(Halves a, Halves b, Halves c) {
  return vfmaq_f16(c, a, b);
}

template <int Lane>
FORGE_INLINE void add_lane_product(Halves& sum, Halves a, Halves b) {
  sum = vfmaq_laneq_f16(sum, a, b, Lane);
}

FORGE_INLINE void add_product(Halves& sum, Halves a, const f16* b) {
  float16_t number;
  __builtin_memcpy(&number, b, sizeof number);
  sum = vfmaq_f16(sum, a, vdupq_n_f16(number));
}

FORGE_INLINE Halves min(Halves a, Halves b) {
  return vminq_f16(a, b);
}

FORGE_INLINE Halves max(Halves a, Halves b) {
  return vmaxq_f16(a, b);
}

FORGE_INLINE Halves magnitude(Halves x) {
  return vabsq_f16(x);
}

FORGE_INLINE Halves select_by_sign(Halves x, Halves if_negative, Halves otherwise) {
  return vbslq_f16(vcltzq_f16(x), if_negative, otherwise);
}

// The number whose exponent bits are the lowest bits of x.
FORGE_INLINE Halves shift_into_exponent(Halves x) {
  return vreinterpretq_f16_u16(vshlq_n_u16(vreinterpretq_u16_f16(x), 10));
}

// For values that are seldom used, and must leave the registers to others.
FORGE_INLINE void keep_in_memory(const void* values) {
  __asm__ volatile("" : : "r"(values) : "memory");
}

struct Floats {
  float32x4_t low;
  float32x4_t high;
};

FORGE_INLINE Floats load_floats(const float* from) {
  return {vld1q_f32(from), vld1q_f32(from + 4)};
}

FORGE_INLINE void store_floats(float* to, Floats x) {
  vst1q_f32(to, x.low);
  vst1q_f32(to + 4, x.high);
}

FORGE_INLINE Floats widen(Halves x) {
  return {vcvt_f32_f16(vget_low_f16(x)), vcvt_high_f32_f16(x)};
}

FORGE_INLINE Halves narrow(Floats x) {
  return vcvt_high_f16_f32(vcvt_f16_f32(x.low), x.high);
}

FORGE_INLINE Floats add(Floats a, Floats b) {
  return {vaddq_f32(a.low, b.low), vaddq_f32(a.high, b.high)};
}

FORGE_INLINE Floats scaled(Floats x, float factor) {
  return {vmulq_n_f32(x.low, factor), vmulq_n_f32(x.high, factor)};
}

// The largest magnitude so far, or NaN once there has been one.
class Peak {
 public:
  FORGE_INLINE void add(Floats x) {
    lanes_ = vmaxq_f32(lanes_, vmaxq_f32(vabsq_f32(x.low), vabsq_f32(x.high)));
  }
  FORGE_INLINE float value() const { return vmaxvq_f32(lanes_); }

 private:
  float32x4_t lanes_ = vdupq_n_f32(0);
};

// Sets this thread's cumulative overflow flag, and gives what it was.
FORGE_INLINE bool exchange_overflow(bool flag) {
  constexpr uint64_t kOverflow = 1U << 2;  // FPSR.OFC
  uint64_t status = 0;
  __asm__ volatile("mrs %0, fpsr" : "=r"(status) : : "memory");
  const bool was_set = (status & kOverflow) != 0;
  if (was_set != flag) __asm__ volatile("msr fpsr, %0" : : "r"(status ^ kOverflow) : "memory");
  return was_set;
}

}  // namespace forge::rt::FORGE_ISA::halves
