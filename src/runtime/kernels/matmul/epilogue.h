#pragma once

#include "runtime/context.h"
#include "runtime/kernels/common/number.h"
#include "runtime/microkernels/panels.h"
#include "runtime/params/matmul_conv_params.h"

// The bias, residual and clamp that end a convolution or a matmul (matmul_conv_params.h).
// `operands` is the number of inputs before the bias.
namespace forge::rt {

// Gives output 0 its shape, and checks the bias and the residual against it.
Status set_shape_with_epilogue(Context& c, int operands, const Shape& shape);

// An output with nothing to add to it.
Output clamped_output(float* data, Dim stride, const Clamp& clamp);

// Output 0, for a microkernel. The bias is packed.
Output output_with_epilogue(Context& c, int operands, const Clamp& clamp,
                            const Activator* activator = nullptr);

// The same output, from one of its rows on.
Output output_from(Output output, Dim row);

// For the microkernels that do not call the output's activator themselves.
void activate(const Output& output, Range rows, Range columns);

// The reference for a microkernel's epilogue, for sums that are already in the output.
void reference_epilogue(const Output& output, Dim count);

}  // namespace forge::rt
