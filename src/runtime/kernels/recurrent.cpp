#include "runtime/kernels/recurrent.h"

#include "runtime/kernels/blocking.h"
#include "runtime/kernels/number.h"
#include "runtime/kernels/packing.h"
#include "runtime/tuned/vector_math.h"

namespace forge::rt {

void project(Context& c, const float* in, Dim rows, Dim depth, const float* panels, Dim columns,
             float* out) {
  if (rows == 0 || columns == 0) return;
  if (kInDriver && c.isa() == Isa::plain) {
    const PackedWeights weight{panels, depth};
    for (Dim i = 0; i < rows * columns; ++i) {
      out[i] = 0;
      for (Dim k = 0; k < depth; ++k)
        out[i] += in[i / columns * depth + k] * weight(k, i % columns);
    }
    return;
  }
  const Output output{out, columns, nullptr, nullptr, bottom<float>(), top<float>()};
  multiply_in_parallel(c, Gemm{nullptr, in, 1, depth, panels, output}, rows, {0, columns});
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
