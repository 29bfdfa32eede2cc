#pragma once

#include "runtime/kernels/integer/fixed_point.h"
#include "runtime/params/integer_layer_params.h"

namespace forge::rt {

// One element of Rescale, or with a slope less its zero point, of QPRelu.
inline int32_t rescale(int32_t x, const RescaleParams& params, int32_t slope = 1) {
  const int32_t centered = wrap_to_int32(int64_t{x} - params.zero_point);
  const int32_t scaled =
      centered >= 0
          ? multiply_rounding_twice(centered, params.positive)
          : multiply_rounding_twice(wrap_to_int32(int64_t{centered} * slope), params.negative);
  return to_output<int32_t>(scaled, params.output);
}

}  // namespace forge::rt
