#pragma once

// The operations of half_simd_neon.h in plain C++, with the same results but for the sign of a
// zero. A lane is a double that holds a float16's value. A double has enough bits that rounding
// first to it and then to float16 is the same as rounding once.

#include <cfenv>
#include <cmath>

#include "runtime/half.h"
#include "runtime/microkernels/hints.h"

namespace forge::rt::FORGE_ISA::halves {

constexpr bool kIsNative = false;

struct Halves {
  double lane[8];
};

struct Floats {
  float lane[8];
};

template <typename Vector = Halves, typename Lane>
FORGE_INLINE Vector each_lane(const Lane& lane) {
  Vector result;
  for (int i = 0; i < 8; ++i) result.lane[i] = lane(i);
  return result;
}

// To the nearest float16. An overflow raises the processor's own flag, as it does on Arm.
FORGE_INLINE double rounded(double x) {
  constexpr uint64_t kExponent = 0x7ffULL << 52;
  constexpr double kSmallestNormal = 0x1p-14;
  const auto power = bit_cast<double>(bit_cast<uint64_t>(x) & kExponent);
  // Twice the larger of the two. GCC would not vectorise a comparison.
  const double twice = power + kSmallestNormal + std::fabs(power - kSmallestNormal);
  // This has a float16's last place as its own.
  const double carrier = twice * 0x1.8p41;
  return (x + carrier - carrier) * 0x1p1008 * 0x1p-1008;
}

FORGE_NO_INLINE inline Halves load(const f16* from) {
  const auto floats = each_lane<Floats>([&](int i) { return to_float(from[i]); });
  return each_lane([&](int i) { return floats.lane[i]; });
}

FORGE_NO_INLINE inline void store(f16* to, const Halves& x) {
  const auto floats = each_lane<Floats>([&](int i) { return static_cast<float>(x.lane[i]); });
  for (int i = 0; i < 8; ++i) to[i] = to_f16(floats.lane[i]);
}

inline Halves splat(float x) {
  const double value = to_float(to_f16(x));
  return each_lane([&](int) { return value; });
}

FORGE_NO_INLINE inline Halves add(const Halves& a, const Halves& b) {
  return each_lane([&](int i) { return rounded(a.lane[i] + b.lane[i]); });
}

FORGE_NO_INLINE inline Halves subtract(const Halves& a, const Halves& b) {
  return each_lane([&](int i) { return rounded(a.lane[i] - b.lane[i]); });
}

FORGE_NO_INLINE inline Halves multiply(const Halves& a, const Halves& b) {
  return each_lane([&](int i) { return rounded(a.lane[i] * b.lane[i]); });
}

inline Halves divide(const Halves& a, const Halves& b) {
  return each_lane([&](int i) { return rounded(a.lane[i] / b.lane[i]); });
}

FORGE_NO_INLINE inline Halves multiply_add(const Halves& a, const Halves& b, const Halves& c) {
  return each_lane([&](int i) { return rounded(a.lane[i] * b.lane[i] + c.lane[i]); });
}

FORGE_NO_INLINE inline void add_multiple(Halves& sum, const Halves& a, double b) {
  const Halves factors = a;
  FORGE_UNROLL
  for (int i = 0; i < 8; ++i) sum.lane[i] = rounded(factors.lane[i] * b + sum.lane[i]);
}

template <int Lane>
FORGE_INLINE void add_lane_product(Halves& sum, const Halves& a, const Halves& b) {
  add_multiple(sum, a, b.lane[Lane]);
}

inline void add_product(Halves& sum, const Halves& a, const f16* b) {
  add_multiple(sum, a, to_float(*b));
}

FORGE_NO_INLINE inline Halves min(const Halves& a, const Halves& b) {
  return each_lane([&](int i) { return a.lane[i] < b.lane[i] ? a.lane[i] : b.lane[i]; });
}

FORGE_NO_INLINE inline Halves max(const Halves& a, const Halves& b) {
  return each_lane([&](int i) { return a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i]; });
}

inline Halves magnitude(const Halves& x) {
  return each_lane([&](int i) { return x.lane[i] < 0 ? -x.lane[i] : x.lane[i]; });
}

inline Halves select_by_sign(const Halves& x, const Halves& if_negative, const Halves& otherwise) {
  return each_lane([&](int i) { return x.lane[i] < 0 ? if_negative.lane[i] : otherwise.lane[i]; });
}

inline Halves shift_into_exponent(const Halves& x) {
  f16 lanes[8];
  store(lanes, x);
  for (f16& lane : lanes) lane.bits = static_cast<uint16_t>(lane.bits << 10);
  return load(lanes);
}

inline void keep_in_memory(const void* /*values*/) {}

inline Floats load_floats(const float* from) {
  return each_lane<Floats>([&](int i) { return from[i]; });
}

inline void store_floats(float* to, const Floats& x) {
  std::memcpy(to, x.lane, sizeof x.lane);
}

inline Floats widen(const Halves& x) {
  return each_lane<Floats>([&](int i) { return static_cast<float>(x.lane[i]); });
}

inline Halves narrow(const Floats& x) {
  return each_lane([&](int i) { return rounded(x.lane[i]); });
}

inline Floats add(const Floats& a, const Floats& b) {
  return each_lane<Floats>([&](int i) { return a.lane[i] + b.lane[i]; });
}

inline Floats scaled(const Floats& x, float factor) {
  return each_lane<Floats>([&](int i) { return x.lane[i] * factor; });
}

class Peak {
 public:
  // The bits of magnitudes are in the order of their values, and those of a NaN come last.
  void add(const Floats& x) {
    for (const float lane : x.lane) {
      const uint32_t bits = bit_cast<uint32_t>(lane) & 0x7fffffffU;
      if (bits > bits_) bits_ = bits;
    }
  }
  float value() const { return bit_cast<float>(bits_); }

 private:
  uint32_t bits_ = 0;
};

// WebAssembly has no such flag.
inline bool exchange_overflow([[maybe_unused]] bool flag) {
#ifdef FE_OVERFLOW
  const bool was_set = std::fetestexcept(FE_OVERFLOW) != 0;
  if (was_set && !flag) std::feclearexcept(FE_OVERFLOW);
  if (!was_set && flag) std::feraiseexcept(FE_OVERFLOW);
  return was_set;
#else
  return false;
#endif
}

}  // namespace forge::rt::FORGE_ISA::halves
