#pragma once

#include <cmath>
#include <limits>

#include "runtime/dtype.h"

namespace forge::rt {

// Rounds with ties away from zero, adds the zero point, and saturates. NaN gives the lowest value.
template <typename T>
T round_to_quantized(float steps, int32_t zero_point) {
  using Limits = std::numeric_limits<T>;
  const float sum = std::round(steps) + static_cast<float>(zero_point);
  if (sum >= Limits::max()) return Limits::max();
  return sum > Limits::min() ? static_cast<T>(sum) : Limits::min();
}

}  // namespace forge::rt
