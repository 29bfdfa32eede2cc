#pragma once

#include "import/tflite/convert/lite_op.h"

// The forms of four ops whose weights are quantized in blocks. Each gives the op's result.
namespace forge::tflite {

ValueId blockwise_dequantize(LiteOp& op);
ValueId blockwise_embedding_lookup(LiteOp& op);
// `x` is a matrix, and so is the result.
ValueId blockwise_fully_connected(LiteOp& op, ValueId x, std::optional<ValueId> bias);
// `a` is past its adjoint.
ValueId blockwise_batch_matmul(LiteOp& op, ValueId a);

}  // namespace forge::tflite
