#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/integer/int_panels.h"

namespace forge::rt {

// A QOutput's finish() for Rounding::float64. Its settings are a scale for each column, filled up
// to whole panels.
FORGE_MICROKERNEL(finish_in_float64, (avx2), const QOutput& output, const TileSums& tile)

}  // namespace forge::rt
