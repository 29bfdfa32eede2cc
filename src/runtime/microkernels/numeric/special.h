#pragma once

#include "runtime/microkernels/numeric/real_maps.h"

// The special functions of one argument, as kernels/elementwise/special_functions.h defines them.
namespace forge::rt {

// Both types work in float64, as the terms cancel near these functions' zeros.
FORGE_MICROKERNEL(lgamma_floats, (avx512, avx2), const float* in, float* out, Dim count)
FORGE_MICROKERNEL(lgamma_doubles, (avx512, avx2), const double* in, double* out, Dim count)
FORGE_MICROKERNEL(digamma_floats, (avx512, avx2), const float* in, float* out, Dim count)
FORGE_MICROKERNEL(digamma_doubles, (avx512, avx2), const double* in, double* out, Dim count)

FORGE_REAL_MAPS(erfinv)
FORGE_REAL_MAPS(ndtri)
FORGE_REAL_MAPS(bessel_i0)
FORGE_REAL_MAPS(bessel_i1)
FORGE_REAL_MAPS(bessel_i0e)
FORGE_REAL_MAPS(bessel_i1e)

}  // namespace forge::rt
