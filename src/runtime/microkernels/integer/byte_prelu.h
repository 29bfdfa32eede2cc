#pragma once

#include "runtime/microkernels/broadcast_rows.h"
#include "runtime/microkernels/dispatch.h"

namespace forge::rt {

// A Multiplier that rounds twice, for a magnitude m of at most 255 * 255, in 32-bit arithmetic.
// The result's magnitude is (m * high + ((m * low + carry) >> 16) + addend) >> shift, where the
// carry is 65536 for a positive number, and 65535 for a negative one.
struct SplitMultiplier {
  uint16_t high;
  uint16_t low;
  uint32_t addend;
  int32_t shift;
};

// The zero points and the limits are in int8's range.
struct BytePRelu {
  int16_t zero_point;
  int16_t slope_zero_point;
  SplitMultiplier positive;
  SplitMultiplier negative;
  int32_t output_zero_point;
  int32_t low;
  int32_t high;
};

// The operands are x and the slope, and the settings a BytePRelu.
FORGE_MICROKERNEL(prelu_bytes, (avx512, avx2), const BroadcastRows& piece)

}  // namespace forge::rt
