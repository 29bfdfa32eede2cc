// Ops that change how real numbers are stored.

#include <algorithm>
#include <cmath>

#include "graph/quantized/affine.h"
#include "graph/quantized/conversions.h"
#include "graph/quantized/tables.h"
#include "import/tflite/convert/converters.h"
#include "import/tflite/quantized/blockwise_ops.h"
#include "import/tflite/quantized/families.h"
#include "import/tflite/quantized/quantized_operands.h"

namespace forge::tflite {
namespace {

void as_plain_integers(LiteOp& op) {
  find_converter(op.name())->import(op);
}

// A byte holds each integer of a narrower type.
ValueId saturate_to_four_bits(LiteOp& op, ValueId x) {
  const int32_t low = op.output_tensor().type == TensorType::int4 ? -8 : INT8_MIN;
  return emit_byte_table(op, x, quantized_output(op),
                         [&](int32_t value) { return std::clamp(value, low, low + 15); });
}

void quantize(LiteOp& op) {
  const TensorType type = op.output_tensor().type;
  const bool has_four_bits = type == TensorType::int4 || type == TensorType::uint4;
  if (type == TensorType::int2 || (has_four_bits && op.type() != DType::f32)) {
    op.refuse("LiteRT does not quantize this input to " + type_name(type) + " either");
  }
  if (is_float(op.type())) {
    const ValueId x = op.cast(op.input(0), DType::f32);
    const ValueId result = emit_quantize(op, x, op.output_type(), output_quantization(op));
    return op.set_output(has_four_bits ? saturate_to_four_bits(op, result) : result);
  }
  const QuantizedType input = quantized_type_of(op, op.input(0));
  const QuantizedType output = quantized_output(op);
  const double ratio = double{input.scale} / output.scale;
  op.set_output(input == output ? op.input(0)
                                : emit_rescale(op, op.input(0), output, {ratio, ratio}));
}

// Those of a float layer go through the op that the compiler keeps compact, and does not fold.
std::optional<ValueId> dequantize_weights(LiteOp& op) {
  const Value& weights = op.graph()[op.input(0)];
  if (!weights.constant || weights.dtype != DType::i8 || !weights.quantization ||
      op.input_tensor(0).blocks || op.output_type() != DType::f32) {
    return std::nullopt;
  }
  const Quantization& quantization = *weights.quantization;
  const Shape& shape = weights.constant->shape();
  Shape channels;
  if (quantization.is_per_channel()) {
    channels.push(std::ssize(quantization.scales));
    for (int axis = quantization.axis + 1; axis < shape.rank; ++axis) channels.push(1);
  }
  if (shape.rank < 2 || quantization.zero_points.size() != quantization.scales.size()) return {};
  return emit_affine_dequantize(
      op, {op.input(0), op.constant(Array::of(DType::f32, channels, quantization.scales)),
           op.constant(Array::of(DType::i32, channels, quantization.zero_points))});
}

void dequantize(LiteOp& op) {
  if (!is_float(op.output_type())) op.refuse("its output must hold floats");
  if (const std::optional<ValueId> weights = dequantize_weights(op)) return op.set_output(*weights);
  const ValueId y =
      op.input_tensor(0).blocks ? blockwise_dequantize(op) : emit_dequantize(op, op.input(0));
  op.set_output(op.cast(y, op.output_type()));
}

// LiteRT does this in float32, on the unsigned integers.
ValueId rescale_part(LiteOp& op, ValueId x, const QuantizedType& output) {
  const QuantizedType input = quantized_type_of(op, x);
  if (input == output) return x;
  const float factor = input.scale * (1 / output.scale);
  const float offset = static_cast<float>(-(input.zero_point + 128)) * factor;
  return emit_byte_table(op, x, output, [&](int32_t value) {
    return output.from_steps(std::round(static_cast<float>(value + 128) * factor + offset));
  });
}

// LiteRT rescales uint8, copies int16 as it is, and wants int8 to have one scale.
void concatenation(LiteOp& op) {
  const bool is_plain = op.option(ConcatenationOptions::kActivation) == Activation::none;
  if (!is_plain || op.input_tensor(0).dtype == DType::i8 || !op.output_tensor().quantization) {
    return as_plain_integers(op);
  }
  std::vector<ValueId> inputs = op.inputs();
  for (ValueId& input : inputs) {
    if (is_unsigned(op, 0)) input = rescale_part(op, input, quantized_output(op));
  }
  inputs.push_back(op.scalar(DType::i32, op.option(ConcatenationOptions::kAxis)));
  op.set_output(op.emit(Op::Concat, inputs));
}

// The table stays quantized, and only the rows that are looked up are scaled.
void embedding_lookup(LiteOp& op) {
  const auto rows_of = [&](ValueId table) {
    return op.emit(Op::Gather, {table, op.input(0), op.scalar(DType::i32, 0)});
  };
  if (!is_float(op.output_type())) return op.set_output(rows_of(op.input(1)));
  if (op.input_tensor(1).blocks)
    return op.set_output(op.cast(blockwise_embedding_lookup(op), op.output_type()));
  const ValueId table = hybrid_weights(op, 1);
  const std::optional<Quantization> quantization = op.graph()[table].quantization;
  if (!quantization || quantization->axis != 0 || quantization->zero_point() != 0) {
    op.refuse("its table must have a zero point of 0, and one scale or one for each row");
  }
  ValueId scales = op.scalar(DType::f32, quantization->scale());
  if (quantization->is_per_channel()) {
    Shape shape{std::ssize(quantization->scales)};
    while (shape.rank < op.input_rank(1)) shape.push(1);
    scales = rows_of(op.constant(Array::of(DType::f32, shape, quantization->scales)));
  }
  const ValueId rows = op.emit(Op::Mul, {op.cast(rows_of(table), DType::f32), scales});
  op.set_output(op.cast(rows, op.output_type()));
}

constexpr Converter kStorageConverters[] = {
    {"CAST", as_plain_integers}, {"CONCATENATION", concatenation},
    {"DEQUANTIZE", dequantize},  {"EMBEDDING_LOOKUP", embedding_lookup},
    {"QUANTIZE", quantize},      {"WHERE", as_plain_integers, Op::Where},
};

}  // namespace

std::span<const Converter> quantized_storage_ops() {
  return kStorageConverters;
}

}  // namespace forge::tflite
