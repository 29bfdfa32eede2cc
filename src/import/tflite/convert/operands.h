#pragma once

#include "import/tflite/convert/lite_op.h"
#include "runtime/params/window_params.h"

// Small steps that the converters share.
namespace forge::tflite {

// The window of a builtin convolution, transposed convolution or pool, from its options.
rt::WindowParams window_of(const LiteOp& op);

// Of floats or plain integers.
ValueId activate(LiteOp& op, ValueId x, Activation activation);

// Input i as int32 or int64, which are all that kernels read.
ValueId index_input(LiteOp& op, size_t i);

// The one element of input i, which files store with any rank.
ValueId scalar_input(LiteOp& op, size_t i);

// The scalar that stands for zero in that value: its zero point, if it is quantized.
ValueId zero_of(LiteOp& op, ValueId value);

// An int32 vector of the sizes of the axes [first, last), a constant if those are known.
ValueId sizes_along(GraphBuilder& out, ValueId x, int first, int last);

// FULLY_CONNECTED's input as a matrix of `depth` columns, and its product in the output's shape.
ValueId to_rows(LiteOp& op, ValueId x, Dim depth);
ValueId from_rows(LiteOp& op, ValueId product);

}  // namespace forge::tflite
