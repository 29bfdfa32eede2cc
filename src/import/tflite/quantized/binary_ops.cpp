// Elementwise ops of two quantized operands.

#include "graph/quantized/activations.h"
#include "graph/quantized/arithmetic.h"
#include "graph/quantized/conversions.h"
#include "import/tflite/quantized/families.h"
#include "import/tflite/quantized/quantized_operands.h"

namespace forge::tflite {
namespace {

QBinary binary_of(LiteOp& op, Activation activation) {
  return {op.input(0), op.input(1), quantized_output(op), clamp_of(op, activation)};
}

template <typename Options, bool kSubtracts>
void add_or_subtract(LiteOp& op) {
  const QBinary operands = binary_of(op, op.option(Options::kActivation));
  std::optional<ValueId> sum;
  if (op.type() == DType::i16 && op.option(Options::kPotScaleInt16)) {
    sum = emit_shifted_add(op, operands, kSubtracts);
  }
  op.set_output(sum ? *sum : emit_qadd(op, operands, kSubtracts));
}

void multiply(LiteOp& op) {
  op.set_output(emit_qmul(op, binary_of(op, op.option(MulOptions::kActivation))));
}

void divide(LiteOp& op) {
  op.warn(
      "LiteRT's quantized DIV overflows for a quotient below one step of its output, and forge "
      "gives the same wrong integers; keep the division in float32");
  op.set_output(emit_qdiv(op, binary_of(op, op.option(DivOptions::kActivation))));
}

void squared_difference(LiteOp& op) {
  op.set_output(emit_qsquared_difference(op, binary_of(op, Activation::none)));
}

void prelu(LiteOp& op) {
  op.set_output(emit_qprelu(op, op.input(0), op.input(1), quantized_output(op)));
}

// The real number in 256ths, as int32.
ValueId comparable(LiteOp& op, ValueId x) {
  const QuantizedType input = quantized_type_of(op, x);
  const QuantizedType integers{DType::i32, 1, 0};
  if (input.scale < 1) {
    const ValueId shifted = emit_rescale(op, x, integers, {256, 256});
    return emit_rescale(op, shifted, integers, {input.scale, input.scale});
  }
  // LiteRT's shift count is then negative, which leaves -1 or 1.
  op.warn(
      "at a scale of 1 or more, LiteRT's quantized comparisons see only signs, and forge gives the "
      "same wrong results; keep the comparison in float32");
  const ValueId below = emit_rescale(op, x, integers, {0, 1}, {-1, 0});
  return emit_rescale(op, below, {DType::i32, 1, 1}, {0, 2});
}

template <bool kSwaps>
void compare(LiteOp& op) {
  // LiteRT orders int16 by the integers alone.
  const bool is_raw = op.type() == DType::i16 && op.target() != Op::Equal;
  const auto operand = [&](size_t i) { return is_raw ? op.input(i) : comparable(op, op.input(i)); };
  op.set_output(
      op.emit_as(DType::boolean, op.target(), {operand(kSwaps ? 1 : 0), operand(kSwaps ? 0 : 1)}));
}

void not_equal(LiteOp& op) {
  compare<false>(op);
  op.set_output(op.emit(Op::LogicalNot, op.outputs()));
}

constexpr Converter kBinaryConverters[] = {
    {"ADD", add_or_subtract<AddOptions, false>},
    {"DIV", divide},
    {"EQUAL", compare<false>, Op::Equal},
    {"GREATER", compare<true>, Op::Less},
    {"GREATER_EQUAL", compare<true>, Op::LessEqual},
    {"LESS", compare<false>, Op::Less},
    {"LESS_EQUAL", compare<false>, Op::LessEqual},
    {"MUL", multiply},
    {"NOT_EQUAL", not_equal, Op::Equal},
    {"PRELU", prelu},
    {"SQUARED_DIFFERENCE", squared_difference},
    {"SUB", add_or_subtract<SubOptions, true>},
    // These work on the integers, whatever they stand for.
    {"FLOOR_DIV", direct, Op::FloorDiv},
    {"FLOOR_MOD", direct, Op::FloorMod},
    {"MAXIMUM", direct, Op::Maximum},
    {"MINIMUM", direct, Op::Minimum},
};

}  // namespace

std::span<const Converter> quantized_binary_ops() {
  return kBinaryConverters;
}

}  // namespace forge::tflite
