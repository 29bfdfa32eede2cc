#pragma once

#include "graph/quantized/quantized_type.h"
#include "import/tflite/convert/lite_op.h"

// Small steps that the converters of quantized ops share.
namespace forge::tflite {

// As the op computes it: see convert/unsigned_bytes.h.
Quantization output_quantization(const LiteOp& op);
QuantizedType quantized_output(const LiteOp& op);

// Whether the file declares input i as uint8, for which some ops round differently.
bool is_unsigned(const LiteOp& op, size_t i);

Interval clamp_of(const LiteOp& op, Activation activation);

// Input i, as the weights of an op on floats. Older files declare those as uint8, though they hold
// int8.
ValueId hybrid_weights(LiteOp& op, size_t i);

}  // namespace forge::tflite
