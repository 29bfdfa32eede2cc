#pragma once

#include <cstring>

#include "runtime/dtype.h"

// The 16-bit floats, converted in a way that needs no compiler support, and gives
// the same bits whether or not denormals are flushed. Narrowing rounds to nearest, ties to even.
namespace forge::rt {

template <typename To, typename From>
To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// Drops the low `count` bits, of which there is at least one.
inline uint32_t shift_rounding(uint32_t bits, uint32_t count) {
  const uint32_t below_half = (1U << (count - 1)) - 1;
  return (bits + below_half + ((bits >> count) & 1)) >> count;
}

inline float to_float(bf16 value) {
  return bit_cast<float>(uint32_t{value.bits} << 16);
}

inline bf16 to_bf16(float value) {
  const auto bits = bit_cast<uint32_t>(value);
  const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
  return {static_cast<uint16_t>(is_nan ? (bits >> 16) | 0x40U : shift_rounding(bits, 16))};
}

inline uint32_t choose(bool condition, uint32_t if_true, uint32_t if_false) {
  const uint32_t mask = 0U - uint32_t{condition};
  return (if_true & mask) | (if_false & ~mask);
}

// float32's exponent bias less float16's.
constexpr uint32_t kHalfBiasGap = 127 - 15;

// These two work out each case and then choose, so that loops over them are vectorised.
inline float to_float(f16 value) {
  const uint32_t sign = (value.bits & 0x8000U) << 16;
  const int32_t magnitude = value.bits & 0x7fff;
  const auto denormal = bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  const uint32_t bias = magnitude >= 0x7c00 ? 2 * kHalfBiasGap : kHalfBiasGap;
  const uint32_t normal = (static_cast<uint32_t>(magnitude) << 13) + (bias << 23);
  return bit_cast<float>(sign | choose(magnitude < 0x400, denormal, normal));
}

inline f16 to_f16(float value) {
  const auto bits = bit_cast<uint32_t>(value);
  const uint32_t magnitude = bits & 0x7fffffffU;
  const auto exponent = static_cast<int32_t>(magnitude >> 23);
  // The last place of 0.5 is that of a float16's denormals.
  const uint32_t denormal =
      bit_cast<uint32_t>(bit_cast<float>(magnitude) + 0.5F) - bit_cast<uint32_t>(0.5F);
  const uint32_t normal = shift_rounding(magnitude - (kHalfBiasGap << 23), 13);
  const uint32_t finite = choose(exponent > int32_t{kHalfBiasGap}, normal, denormal);
  const uint32_t beyond = choose(static_cast<int32_t>(magnitude) > 0x7f800000, 0x7e00U, 0x7c00U);
  const uint32_t result = choose(exponent >= 127 + 16, beyond, finite);
  return {static_cast<uint16_t>(((bits >> 16) & 0x8000U) | result)};
}

}  // namespace forge::rt
