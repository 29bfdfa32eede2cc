#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/half/half_output.h"

namespace forge::rt {

// output = clamp(x * scale + offset), for rows of output.stride elements, which are kHalfLanes or
// more. The step of the scale or the offset is that length, or 0 if one row serves all.
struct HalfAffine {
  const f16* x;
  const f16* scale;
  Dim scale_step;
  const f16* offset;
  Dim offset_step;
  HalfOutput output;  // with no bias and no addend
};

FORGE_MICROKERNEL(half_affine, (fp16), const HalfAffine& affine, Dim rows)

// These work in place.
FORGE_MICROKERNEL(leaky_relu_halves, (fp16), f16* data, Dim count, float slope)
FORGE_MICROKERNEL(hard_swish_halves, (fp16), f16* data, Dim count)
FORGE_MICROKERNEL(sigmoid_halves, (fp16), f16* data, Dim count)
FORGE_MICROKERNEL(swish_halves, (fp16), f16* data, Dim count)

}  // namespace forge::rt
