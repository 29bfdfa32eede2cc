#include "runtime/kernels/rnn/rnn_common.h"

#include "runtime/kernels/common/number.h"
#include "runtime/kernels/matmul/blocking.h"
#include "runtime/kernels/matmul/dense_gemm.h"
#include "runtime/microkernels/vector_math.h"

namespace forge::rt {

void project(Context& c, const float* in, Dim rows, Dim k_size, const float* panels, Dim n_size,
             float* out) {
  if (rows == 0 || n_size == 0) return;
  const Gemm gemm = dense_gemm(in, k_size, panels, out, n_size);
  if (c.uses_reference()) return reference_gemm(gemm, {0, rows}, n_size);
  parallel_gemm(c, gemm, rows, {0, n_size});
}

void apply_sigmoid(const Context& c, const float* in, float* out, Dim count) {
  if (!c.uses_reference()) return microkernel::sigmoid_floats(c.cpu())(in, out, count);
  for (Dim i = 0; i < count; ++i) out[i] = logistic(in[i]);
}

void apply_tanh(const Context& c, const float* in, float* out, Dim count) {
  if (!c.uses_reference()) return microkernel::tanh_floats(c.cpu())(in, out, count);
  for (Dim i = 0; i < count; ++i) out[i] = std::tanh(in[i]);
}

}  // namespace forge::rt
