#pragma once

#include "runtime/microkernels/numeric/real_maps.h"

// Roundings, roots and signs, whose instructions x86's baseline lacks, or has only for short
// vectors. Every copy gives the same results.
namespace forge::rt {

FORGE_MICROKERNEL(floor_floats, (avx512, avx2), const float* in, float* out, Dim count)
FORGE_MICROKERNEL(floor_doubles, (avx512, avx2), const double* in, double* out, Dim count)
FORGE_REAL_MAPS(ceil)
FORGE_REAL_MAPS(trunc)
FORGE_REAL_MAPS(rint)
FORGE_REAL_MAPS(sqrt)
FORGE_REAL_MAPS(rsqrt)
// A NaN stays.
FORGE_REAL_MAPS(sign)

}  // namespace forge::rt
