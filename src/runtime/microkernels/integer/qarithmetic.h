#pragma once

#include "runtime/microkernels/broadcast_rows.h"
#include "runtime/microkernels/dispatch.h"

// Elementwise arithmetic on int8. Every zero point and bound must fit an int8.
namespace forge::rt {

// The piece's settings are a ScaledSumParams.
FORGE_MICROKERNEL(scaled_sum_rows, (avx512, avx2), const BroadcastRows& piece)

// The piece's settings are a QMulParams, whose multiplier is at least 0 and less than a half.
FORGE_MICROKERNEL(qmul_rows, (avx512, avx2), const BroadcastRows& piece)

}  // namespace forge::rt
