#pragma once

#include "runtime/context.h"
#include "runtime/kernels/number.h"
#include "runtime/kernels/product_params.h"
#include "runtime/tuned/panels.h"

// The bias, residual and clamp that end a convolution or a matrix product (product_params.h).
// `operands` is the number of inputs before the bias.
namespace forge::rt {

// Gives output 0 its shape, and checks the bias and the residual against it.
Status set_product_shape(Context& c, int operands, const Shape& shape);

// Output 0, for a tuned routine. The bias is packed.
Output tuned_output(Context& c, int operands, const Clamp& clamp);

// The plain counterpart, for sums that are already in output 0.
template <typename T>
void apply_epilogue(Context& c, int operands, const Clamp& clamp) {
  if constexpr (std::is_same_v<T, f32>) {
    const Output output = tuned_output(c, operands, clamp);
    const Dim count = c.output(0).count();
    for (Dim i = 0; i < count; ++i) {
      float sum = output.data[i];
      if (output.bias != nullptr) sum += output.bias[i % output.stride];
      if (output.addend != nullptr) sum += output.addend[i];
      output.data[i] = smaller(larger(sum, output.low), output.high);
    }
  }
}

}  // namespace forge::rt
