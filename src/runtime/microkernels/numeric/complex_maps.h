#pragma once

#include "runtime/dtype.h"
#include "runtime/microkernels/dispatch.h"
#include "runtime/shape.h"

// The commonest functions of complex64. They work in float64. Every copy gives the same square
// roots, signs and magnitudes.
namespace forge::rt {

FORGE_MICROKERNEL(complex_exp, (avx512, avx2), const c64* in, c64* out, Dim count)
FORGE_MICROKERNEL(complex_log, (avx512, avx2), const c64* in, c64* out, Dim count)
FORGE_MICROKERNEL(complex_sqrt, (avx512, avx2), const c64* in, c64* out, Dim count)
FORGE_MICROKERNEL(complex_sign, (avx512, avx2), const c64* in, c64* out, Dim count)
FORGE_MICROKERNEL(complex_abs, (avx512, avx2), const c64* in, float* out, Dim count)
FORGE_MICROKERNEL(complex_angle, (avx512, avx2), const c64* in, float* out, Dim count)

}  // namespace forge::rt
