#pragma once

#include "runtime/context.h"
#include "runtime/kernels/common/number.h"
#include "runtime/microkernels/panels.h"
#include "runtime/params/matmul_conv_params.h"

// The bias, residual and clamp that end a convolution or a matrix product (product_params.h).
// `operands` is the number of inputs before the bias.
namespace forge::rt {

// Gives output 0 its shape, and checks the bias and the residual against it.
Status set_product_shape(Context& c, int operands, const Shape& shape);

// An output with nothing to add to it.
Output clamped_output(float* data, Dim stride, const Clamp& clamp);

// Output 0, for a tuned routine. The bias is packed.
Output tuned_output(Context& c, int operands, const Clamp& clamp,
                    const Activator* activator = nullptr);

// The same output, from one of its rows on.
Output output_from(Output output, Dim row);

// For the routines that do not call the output's activator themselves.
void activate(const Output& output, Range rows, Range columns);

// The plain counterpart of a tuned routine's last steps, for sums that are already in the output.
void finish_plainly(const Output& output, Dim count);

}  // namespace forge::rt
