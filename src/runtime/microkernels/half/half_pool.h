#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/half/half_output.h"

namespace forge::rt {

// Boxes of input pixels along a row, each of which gives one output pixel.
struct HalfBoxes {
  const f16* input;
  f16* output;
  Dim channels;  // kHalfLanes or more
  Dim height;
  Dim width;
  Dim row_step;
  Dim count;
  Dim box_step;
};

// No result is below `initial`.
FORGE_MICROKERNEL(half_max_pool, (fp16), const HalfBoxes& boxes, float initial)
// Sums of more than eight pixels are kept in float32, so a mean never overflows.
FORGE_MICROKERNEL(half_average_pool, (fp16), const HalfBoxes& boxes, float divisor)

}  // namespace forge::rt
