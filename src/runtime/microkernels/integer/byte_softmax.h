#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/shape.h"

namespace forge::rt {

// Sets each power to the table's entry for that element's distance from the largest. `sum` adds
// them up, each less its 12 low bits, rounded. The entries are taken to be positive or zero.
FORGE_MICROKERNEL(look_up_powers, (avx2), const int8_t* in, Dim count, const int32_t* table,
                  int32_t* powers, int64_t& sum)

// Multiplies by significand / 2^(31 + shift), rounding twice, and adds -128. The shift is from 2
// to 31.
FORGE_MICROKERNEL(scale_powers, (avx2), const int32_t* powers, Dim count, int32_t significand,
                  int32_t shift, int8_t* out)

}  // namespace forge::rt
