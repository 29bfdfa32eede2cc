#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/shape.h"

// The steps of local response normalisation.
namespace forge::rt {

// Sets out[i] to offset + scale * (in[i] + ... + in[i + width - 1]).
FORGE_MICROKERNEL(sum_windows, (avx512, avx2), const float* in, float* out, Dim count, Dim width,
                  float scale, float offset)

// Sets out[i] to in[i] to the power of -exponent. `in` may be `out`.
FORGE_MICROKERNEL(inverse_powers, (avx512, avx2), const float* in, float* out, Dim count,
                  float exponent)

}  // namespace forge::rt
