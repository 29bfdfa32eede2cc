#pragma once

#include "runtime/microkernels/compact_panels.h"
#include "runtime/microkernels/dispatch.h"

namespace forge::rt {

// Multiplies a few rows of a dense matrix by compact weights, which it widens in registers. The
// columns start where a panel does. It does not call the output's activator.
FORGE_MICROKERNEL(compact_gemv, (avx512, avx2), const float* input, const CompactMatrix& weights,
                  const Output& output, Range rows, Range columns)

}  // namespace forge::rt
