#include "runtime/kernels/rnn/rnn_common.h"

#include "runtime/kernels/common/number.h"
#include "runtime/kernels/matmul/blocking.h"
#include "runtime/kernels/matmul/dense_gemm.h"
#include "runtime/microkernels/vector_math.h"

namespace forge::rt {

void project(Context& c, const float* in, Dim rows, Dim depth, const float* panels, Dim columns,
             float* out) {
  if (rows == 0 || columns == 0) return;
  const Gemm gemm = dense_gemm(in, depth, panels, out, columns);
  if (kInDriver && c.isa() == Isa::plain) return multiply_plainly(gemm, {0, rows}, columns);
  multiply_in_parallel(c, gemm, rows, {0, columns});
}

void apply_sigmoid(const Context& c, const float* in, float* out, Dim count) {
  if (!kInDriver || c.isa() != Isa::plain) return tuned_sigmoid_floats(c.isa())(in, out, count);
  for (Dim i = 0; i < count; ++i) out[i] = logistic(in[i]);
}

void apply_tanh(const Context& c, const float* in, float* out, Dim count) {
  if (!kInDriver || c.isa() != Isa::plain) return tuned_tanh_floats(c.isa())(in, out, count);
  for (Dim i = 0; i < count; ++i) out[i] = std::tanh(in[i]);
}

}  // namespace forge::rt
