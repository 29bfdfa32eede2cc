#pragma once

#include <cstring>

#include "runtime/dtype.h"

// The 16-bit floats, converted in integer arithmetic: that needs no compiler support, and gives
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

// float32's exponent bias less float16's.
constexpr uint32_t kHalfBiasGap = 127 - 15;

inline float to_float(f16 value) {
  const uint32_t sign = (value.bits & 0x8000U) << 16;
  uint32_t magnitude = value.bits & 0x7fffU;
  if (magnitude == 0) return bit_cast<float>(sign);
  if (magnitude >= 0x7c00U) return bit_cast<float>(sign | 0x7f800000U | (magnitude << 13));
  uint32_t bias = kHalfBiasGap;
  for (; magnitude < 0x400U; --bias) magnitude <<= 1;  // a denormal becomes normal
  return bit_cast<float>(sign | ((magnitude << 13) + (bias << 23)));
}

inline f16 to_f16(float value) {
  const auto bits = bit_cast<uint32_t>(value);
  const uint32_t magnitude = bits & 0x7fffffffU;
  const uint32_t exponent = magnitude >> 23;
  uint32_t result = 0;
  if (magnitude > 0x7f800000U) {
    result = 0x7e00U;
  } else if (exponent >= 127 + 16) {
    result = 0x7c00U;
  } else if (exponent > kHalfBiasGap) {
    result = shift_rounding(magnitude - (kHalfBiasGap << 23), 13);
  } else if (exponent >= kHalfBiasGap - 10) {
    result = shift_rounding((magnitude & 0x7fffffU) | 0x800000U, kHalfBiasGap + 14 - exponent);
  }
  return {static_cast<uint16_t>(((bits >> 16) & 0x8000U) | result)};
}

}  // namespace forge::rt
