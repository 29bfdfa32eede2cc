#pragma once

#include "runtime/microkernels/compact_panels.h"
#include "runtime/microkernels/dispatch.h"

namespace forge::rt {

// Writes those panels as float32, in the layout of panels.h, from `to` on.
FORGE_MICROKERNEL(widen_panels, (avx512, avx2), const CompactMatrix& matrix, Range panels,
                  float* to)

}  // namespace forge::rt
