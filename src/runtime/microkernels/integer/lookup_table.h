#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/shape.h"

namespace forge::rt {

// out[i] = table[in[i]]. The output may be the input.
FORGE_MICROKERNEL(look_up_bytes, (avx512, avx2), const uint8_t* table, const uint8_t* in,
                  uint8_t* out, Dim count)

}  // namespace forge::rt
