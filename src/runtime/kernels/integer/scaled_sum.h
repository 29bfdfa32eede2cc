#pragma once

#include "runtime/kernels/integer/fixed_point.h"

namespace forge::rt {

// What ScaledSum gives for two elements. The attributes must be valid.
inline int8_t scaled_sum(int8_t a, int8_t b, const ScaledSumParams& params) {
  const int64_t sum = int64_t{a - params.a_zero_point} * params.a_factor +
                      int64_t{b - params.b_zero_point} * params.b_factor;
  const int64_t rounded = (sum + (int64_t{1} << (params.shift - 1))) >> params.shift;
  return static_cast<int8_t>(clamp_integer(rounded + params.zero_point, params.low, params.high));
}

}  // namespace forge::rt
