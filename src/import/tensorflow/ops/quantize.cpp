// Ops between floats and quantized values, and ops that only imitate them.

#include "import/tensorflow/convert/tf_op.h"
#include "runtime/params/quantized_params.h"

namespace forge::tensorflow {
namespace {

using Mode = rt::QuantizeParams::Mode;

rt::QuantizeParams quantize_params(const TfOp& op) {
  return {static_cast<Mode>(op.choice("mode", {"MIN_COMBINED", "MIN_FIRST", "SCALED"})),
          op.int32("axis", rt::kWholeTensor), op.flag("narrow_range", false),
          op.choice("round_mode", {"HALF_AWAY_FROM_ZERO", "HALF_TO_EVEN"}),
          op.real("ensure_minimum_range", 0.01F)};
}

void quantize(TfOp& op) {
  const DType type = op.type_attr("T");
  op.set_outputs(op.emit_node(Op::Quantize, type, op.inputs(), {type, DType::f32, DType::f32},
                              quantize_params(op)));
}

void dequantize(TfOp& op) {
  const ValueId floats = op.emit_as(DType::f32, Op::Dequantize, op.inputs(), quantize_params(op));
  op.set_output(op.cast(floats, op.type_attr("dtype", DType::f32)));
}

void emit_fake_quant(TfOp& op, ValueId min, ValueId max, bool divides) {
  const int bits = op.int32("num_bits", 8);
  if (bits < 2 || bits > 16) op.refuse("num_bits must be from 2 to 16");
  const rt::FakeQuantParams params{op.flag("narrow_range", false), (1 << bits) - 1, divides};
  op.set_output(op.emit(Op::FakeQuant, {op.input(0), min, max}, params));
}

void fake_quant_args(TfOp& op) {
  const float min = op.real("min", -6.F);
  const float max = op.real("max", 6.F);
  if (!(min < max)) op.refuse("min must be below max");
  emit_fake_quant(op, op.scalar(DType::f32, min), op.scalar(DType::f32, max), false);
}

void fake_quant_vars(TfOp& op) {
  emit_fake_quant(op, op.reshape(op.input(1), {}), op.reshape(op.input(2), {}), true);
}

void fake_quant_per_channel(TfOp& op) {
  emit_fake_quant(op, op.input(1), op.input(2), false);
}

// Each version takes more of its settings as inputs.
void quantize_and_dequantize(TfOp& op) {
  std::vector<ValueId> inputs = op.inputs();
  const bool is_v3 = inputs.size() == 4;
  if (inputs.size() == 1) {
    inputs.push_back(op.scalar(op.type(), op.real("input_min", 0.F)));
    inputs.push_back(op.scalar(op.type(), op.real("input_max", 0.F)));
  }
  if (!is_v3) inputs.push_back(op.scalar(DType::i32, op.int32("num_bits", 8)));
  const rt::QuantizeAndDequantizeParams params{
      op.int32("axis", rt::kWholeTensor), op.flag("signed_input", true),
      op.flag("narrow_range", false), op.choice("round_mode", {"HALF_TO_EVEN", "HALF_UP"}),
      op.flag("range_given", is_v3)};
  op.set_output(op.emit(Op::QuantizeAndDequantize, inputs, params));
}

constexpr Converter kQuantizeConverters[] = {
    {"Dequantize", "T, f32, f32", dequantize},
    {"FakeQuantWithMinMaxArgs", "f32", fake_quant_args},
    {"FakeQuantWithMinMaxVars", "f32, f32, f32", fake_quant_vars},
    {"FakeQuantWithMinMaxVarsPerChannel", "f32, f32, f32", fake_quant_per_channel},
    {"QuantizeAndDequantize", "T", quantize_and_dequantize},
    {"QuantizeAndDequantizeV2", "T, T, T", quantize_and_dequantize},
    {"QuantizeAndDequantizeV3", "T, T, T, index", quantize_and_dequantize},
    {"QuantizeAndDequantizeV4", "T, T, T", quantize_and_dequantize},
    {"QuantizeV2", "f32, f32, f32", quantize},
};

}  // namespace

std::span<const Converter> quantize_ops() {
  return kQuantizeConverters;
}

}  // namespace forge::tensorflow
