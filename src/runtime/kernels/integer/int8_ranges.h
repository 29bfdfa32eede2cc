#pragma once

#include "runtime/microkernels/integer/int_panels.h"
#include "runtime/params/integer_params.h"

// Whether attributes lie within what the microkernels take.
namespace forge::rt {

inline bool fits_int8(int32_t x) {
  return x >= INT8_MIN && x <= INT8_MAX;
}

inline bool is_int8_range(const OutputRange& range) {
  return fits_int8(range.zero_point) && fits_int8(range.low) && fits_int8(range.high) &&
         range.low <= range.high;
}

inline OutputRange range_of(const Requantization& output) {
  return {output.zero_point, output.low, output.high};
}

inline bool has_int8_operands(const QGemmParams& params) {
  return fits_int8(params.input_zero_point) && fits_int8(params.filter_zero_point);
}

inline bool is_valid(const ScaledSumParams& sum) {
  const auto is_factor = [](int32_t x) {
    return x > -ScaledSumParams::kFactorLimit && x < ScaledSumParams::kFactorLimit;
  };
  return fits_int8(sum.a_zero_point) && fits_int8(sum.b_zero_point) && is_factor(sum.a_factor) &&
         is_factor(sum.b_factor) && sum.shift >= ScaledSumParams::kMinShift &&
         sum.shift <= ScaledSumParams::kMaxShift &&
         is_int8_range({sum.zero_point, sum.low, sum.high});
}

}  // namespace forge::rt
