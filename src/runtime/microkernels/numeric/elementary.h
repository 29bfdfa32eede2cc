#pragma once

#include "runtime/microkernels/broadcast_rows.h"
#include "runtime/microkernels/numeric/real_maps.h"

// The functions of the maths library, to within 4 units in the last place, and with its results
// for zeros, infinities and NaN.
namespace forge::rt {

FORGE_REAL_MAPS(expm1)
FORGE_REAL_MAPS(log)
FORGE_REAL_MAPS(log1p)
FORGE_REAL_MAPS(sin)
FORGE_REAL_MAPS(cos)
FORGE_REAL_MAPS(tan)
FORGE_REAL_MAPS(asin)
FORGE_REAL_MAPS(acos)
FORGE_REAL_MAPS(atan)
FORGE_REAL_MAPS(sinh)
FORGE_REAL_MAPS(cosh)
FORGE_REAL_MAPS(asinh)
FORGE_REAL_MAPS(acosh)
FORGE_REAL_MAPS(atanh)
FORGE_REAL_MAPS(erfc)

FORGE_MICROKERNEL(atan2_float_rows, (avx512, avx2), const BroadcastRows& piece)
FORGE_MICROKERNEL(atan2_double_rows, (avx512, avx2), const BroadcastRows& piece)
// A power that a float can hold is exact.
FORGE_MICROKERNEL(pow_float_rows, (avx512, avx2), const BroadcastRows& piece)

// vector_math.h has the float32 forms of these.
FORGE_MICROKERNEL(exp_doubles, (avx512, avx2), const double* in, double* out, Dim count)
FORGE_MICROKERNEL(sigmoid_doubles, (avx512, avx2), const double* in, double* out, Dim count)
FORGE_MICROKERNEL(tanh_doubles, (avx512, avx2), const double* in, double* out, Dim count)
FORGE_MICROKERNEL(softplus_doubles, (avx512, avx2), const double* in, double* out, Dim count)
FORGE_MICROKERNEL(erf_doubles, (avx512, avx2), const double* in, double* out, Dim count)
FORGE_MICROKERNEL(leaky_relu_doubles, (avx512, avx2), const double* in, double* out, Dim count,
                  double alpha)
FORGE_MICROKERNEL(elu_doubles, (avx512, avx2), const double* in, double* out, Dim count,
                  double below, double above)

}  // namespace forge::rt
