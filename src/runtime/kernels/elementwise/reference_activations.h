#pragma once

#include "runtime/kernels/common/number.h"

// The references of the activations that the compiler puts together.
namespace forge::rt {

inline float reference_swish(float x) {
  return x * logistic(x);
}

inline float reference_hard_swish(float x) {
  return x * minimum(maximum(x + 3, 0.F), 6.F) / 6;
}

inline float reference_gelu(float x) {
  return x * std::erfc(x * -0.70710678F) / 2;
}

inline float reference_gelu_tanh(float x) {
  return x * logistic(2 * 0.79788456F * (x + 0.044715F * x * x * x));
}

}  // namespace forge::rt
