// Convolutions with quantized weights, of quantized inputs or of floats.

#include <algorithm>

#include "graph/quantized/hybrid_layers.h"
#include "graph/quantized/integer_layers.h"
#include "import/tflite/convert/operands.h"
#include "import/tflite/quantized/families.h"
#include "import/tflite/quantized/quantized_operands.h"

namespace forge::tflite {
namespace {

// Where an op has its operands. The filter is input 1.
struct ConvOperands {
  size_t x;
  size_t bias;
  std::vector<int64_t> filter_order;  // to the builders' layout
  Activation activation;
};

IntegerLayer integer_conv(LiteOp& op, const ConvOperands& at) {
  const ValueId filter = emit_transposed_weights(op, op.input(1), at.filter_order);
  IntegerLayer layer{op.input(at.x),
                     filter,
                     op.optional_input(at.bias),
                     DType::i32,
                     quantized_output(op),
                     clamp_of(op, at.activation)};
  if (std::optional<Quantization>& weights = op.graph()[filter].quantization;
      weights && !is_unsigned(op, 1)) {
    std::ranges::fill(weights->zero_points, 0);  // as LiteRT does not read them
  }
  const bool names_int32 = op.option(TransposeConvOptions::kQuantizedBiasType) == TensorType::int32;
  if (op.dtype(layer.x) == DType::i16 &&
      (layer.bias ? op.dtype(*layer.bias) == DType::i64 : !names_int32)) {
    layer.accumulator = DType::i64;
    layer.rounding = rt::Rounding::multiplier_16;
  }

  return layer;
}

ValueId hybrid_filter(LiteOp& op, const ConvOperands& at) {
  return emit_transposed_weights(op, hybrid_weights(op, 1), at.filter_order);
}

DynamicallyQuantized quantize_images(LiteOp& op, const ConvOperands& at, bool is_symmetric) {
  return emit_dynamic_quantize(op, op.input(at.x), 3, is_symmetric);
}

void finish_hybrid_conv(LiteOp& op, const ConvOperands& at, ValueId y) {
  if (op.has_input(at.bias)) y = op.emit(Op::Add, {y, op.input(at.bias)});
  op.set_output(activate(op, y, at.activation));
}

// LiteRT has two hybrid kernels. It takes the symmetric one if it can.
bool has_one_scale_and_group(LiteOp& op) {
  const std::optional<Quantization>& quantization = op.input_tensor(1).quantization;
  const bool has_one_scale =
      !quantization || std::ranges::count(quantization->scales, quantization->scale()) ==
                           std::ssize(quantization->scales);
  return has_one_scale && rt::may_equal(op.input_shape(0, 4)[3], op.input_shape(1, 4)[3]);
}

void conv_2d(LiteOp& op) {
  const ConvOperands at{0, 2, {1, 2, 3, 0}, op.option(Conv2DOptions::kActivation)};
  if (!is_float(op.type()))
    return op.set_output(emit_qconv(op, integer_conv(op, at), window_of(op)));
  const bool is_symmetric = has_one_scale_and_group(op);
  finish_hybrid_conv(
      op, at,
      emit_hybrid_conv(op, quantize_images(op, at, is_symmetric), hybrid_filter(op, at),
                       window_of(op),
                       is_symmetric ? ScaleOrder::together : ScaleOrder::weights_first));
}

void depthwise_conv_2d(LiteOp& op) {
  const ConvOperands at{0, 2, {1, 2, 0, 3}, op.option(DepthwiseConv2DOptions::kActivation)};
  if (!rt::may_equal(op.input_shape(1, 4)[0], 1)) op.refuse("its filter's first size must be 1");
  if (!is_float(op.type()))
    return op.set_output(emit_qconv(op, integer_conv(op, at), window_of(op)));
  finish_hybrid_conv(op, at,
                     emit_hybrid_conv(op, quantize_images(op, at, false), hybrid_filter(op, at),
                                      window_of(op), ScaleOrder::together));
}

void transpose_conv(LiteOp& op) {
  const ConvOperands at{2, 3, {1, 2, 0, 3}, op.option(TransposeConvOptions::kActivation)};
  if (!is_float(op.dtype(op.input(at.x)))) {
    return op.set_output(
        emit_qconv_transpose(op, integer_conv(op, at), window_of(op), op.input(0)));
  }
  finish_hybrid_conv(op, at,
                     emit_hybrid_conv_transpose(op, quantize_images(op, at, false),
                                                hybrid_filter(op, at), window_of(op), op.input(0)));
}

constexpr Converter kConvConverters[] = {
    {"CONV_2D", conv_2d},
    {"DEPTHWISE_CONV_2D", depthwise_conv_2d},
    {"TRANSPOSE_CONV", transpose_conv},
};

}  // namespace

std::span<const Converter> quantized_conv_ops() {
  return kConvConverters;
}

}  // namespace forge::tflite
