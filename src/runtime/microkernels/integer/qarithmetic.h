#pragma once

#include "runtime/microkernels/broadcast_rows.h"
#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/integer/int_panels.h"

// Elementwise arithmetic on int8. Every zero point and bound must fit an int8.
namespace forge::rt {

// The piece's settings are a ScaledSumParams.
FORGE_MICROKERNEL(scaled_sum_rows, (avx512, avx2), const BroadcastRows& piece)

// The piece's settings are a QMulParams, whose multiplier is at least 0 and less than a half.
FORGE_MICROKERNEL(qmul_rows, (avx512, avx2), const BroadcastRows& piece)

// A QOutput's finish() for Rounding::float64. Its settings are a scale for each column, filled up
// to whole panels.
FORGE_MICROKERNEL(finish_in_float64, (avx2), const QOutput& output, const TileSums& tile)

}  // namespace forge::rt
