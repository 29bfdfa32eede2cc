#pragma once

#include "runtime/platform/cpu_features.h"
#include "runtime/shape.h"

namespace forge::rt {

// `in` may be `out`.
void softmax_floats(CpuFeatures cpu, const float* in, float* out, Dim rows, Dim length);

}  // namespace forge::rt
