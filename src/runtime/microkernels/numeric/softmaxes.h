#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/shape.h"

// The relatives of vector_math.h's float32 softmax. `in` may be `out`.
namespace forge::rt {

FORGE_MICROKERNEL(softmax_double_rows, (avx512, avx2), const double* in, double* out, Dim rows,
                  Dim length)
FORGE_MICROKERNEL(log_softmax_float_rows, (avx512, avx2), const float* in, float* out, Dim rows,
                  Dim length)
FORGE_MICROKERNEL(log_softmax_double_rows, (avx512, avx2), const double* in, double* out, Dim rows,
                  Dim length)

}  // namespace forge::rt
