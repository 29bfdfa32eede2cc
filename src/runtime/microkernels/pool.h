#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/params/window_params.h"
#include "runtime/shape.h"

namespace forge::rt {

// Output pixels that lie side by side, and whose windows hold the same box of input pixels.
struct PoolRun {
  const float* input;  // the corner of the first box
  float* output;
  Dim pixels;
  Dim channels;
  Dim box[kMaxWindowRank];
  // In floats.
  Dim plane_step;
  Dim row_step;
  Dim box_step;
};

// A NaN is passed over.
FORGE_MICROKERNEL(max_pool, (avx512, avx2), const PoolRun& run, float initial)
FORGE_MICROKERNEL(average_pool, (avx512, avx2), const PoolRun& run, float count)

}  // namespace forge::rt
