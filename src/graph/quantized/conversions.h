#pragma once

#include "graph/quantized/quantized_type.h"
#include "runtime/params/integer_layer_params.h"

// To and from quantized types.
namespace forge {

// From float32 to int8 or int16, with one scale or with one for each channel.
ValueId emit_quantize(GraphBuilder& out, ValueId x, DType type, const Quantization& quantization);
// The inverse. It takes uint8 too.
ValueId emit_dequantize(GraphBuilder& out, ValueId x);

// The real multipliers for inputs above and below the zero point.
struct Slopes {
  double positive;
  double negative;
};

rt::RescaleParams rescale_params(int32_t zero_point, Slopes slopes,
                                 const rt::Requantization& output);

// Multiplies x less its zero point, rounding twice. This is requantizing, and also ReLU, leaky ReLU
// and the absolute value.
ValueId emit_rescale(GraphBuilder& out, ValueId x, const QuantizedType& output, Slopes slopes,
                     Interval clamp = {});

}  // namespace forge
