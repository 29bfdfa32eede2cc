#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/panels.h"

namespace forge::rt {

// Adds `count` runs of `length` floats, each `from_step` after the last, to runs `to_step` apart.
FORGE_MICROKERNEL(add_runs, (avx512, avx2), const float* from, Dim from_step, float* to,
                  Dim to_step, Dim count, Dim length)

// Applies the bias, addend and clamp to the sums that lie in the output's rows [begin, end).
FORGE_MICROKERNEL(finish_rows, (avx512, avx2), const Output& output, Dim begin, Dim end)

}  // namespace forge::rt
