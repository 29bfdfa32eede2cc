#pragma once

#include "runtime/dtype.h"
#include "runtime/microkernels/dispatch.h"
#include "runtime/shape.h"

namespace forge::rt {

// Both set `peak` to the largest magnitude, or to NaN if there is one.
FORGE_MICROKERNEL(floats_to_halves, (fp16), const float* from, f16* to, Dim count, float& peak)
FORGE_MICROKERNEL(halves_to_floats, (fp16), const f16* from, float* to, Dim count, float& peak)

// Exchanges `flag` with the one that an overflow on this thread sets, and that nothing else clears.
FORGE_MICROKERNEL(swap_overflow_flag, (fp16), bool& flag)

}  // namespace forge::rt
