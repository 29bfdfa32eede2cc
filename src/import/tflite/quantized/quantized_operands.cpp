#include "import/tflite/quantized/quantized_operands.h"

#include "graph/quantized/tables.h"

namespace forge::tflite {

Quantization output_quantization(const LiteOp& op) {
  const Tensor& tensor = op.output_tensor();
  if (!tensor.quantization) op.refuse("its output has no scale, though its input is quantized");
  if (op.output_type() == tensor.dtype) return *tensor.quantization;
  return *with_sign_flipped({tensor.dtype, {}, {}, tensor.quantization});
}

QuantizedType quantized_output(const LiteOp& op) {
  return quantized_type(op.output_type(), output_quantization(op));
}

bool is_unsigned(const LiteOp& op, size_t i) {
  return op.input_tensor(i).dtype == DType::u8;
}

Interval clamp_of(const LiteOp& op, Activation activation) {
  switch (activation) {
    case Activation::none:
      return {};
    case Activation::relu:
      return {0};
    case Activation::relu6:
      return {0, 6};
    case Activation::relu_n1_to_1:
      return {-1, 1};
    default:
      op.refuse("its fused activation is not a clamp, and LiteRT would leave it out",
                "convert the model again, with the activation as an op of its own");
  }
}

ValueId hybrid_weights(LiteOp& op, size_t i) {
  if (!is_unsigned(op, i)) return op.input(i);
  const ValueId stored =
      op.dtype(op.input(i)) == DType::u8 ? op.input(i) : emit_sign_flip(op, op.input(i));
  const ValueId weights = op.emit_as(DType::i8, Op::Bitcast, {stored});
  op.graph()[weights].quantization = op.input_tensor(i).quantization;
  return weights;
}

}  // namespace forge::tflite
