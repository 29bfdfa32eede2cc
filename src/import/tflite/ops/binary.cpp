// Elementwise ops of several operands.

#include <span>

#include "import/tflite/convert/operands.h"

namespace forge::tflite {
namespace {

template <typename Options>
void activated(LiteOp& op) {
  op.lower();
  op.set_output(activate(op, op.outputs()[0], op.option(Options::kActivation)));
}

void add_n(LiteOp& op) {
  ValueId sum = op.input(0);
  for (size_t i = 1; i < op.input_count(); ++i) sum = op.emit(Op::Add, {sum, op.input(i)});
  op.set_output(sum);
}

void divide(LiteOp& op) {
  const ValueId quotient =
      op.emit(is_float(op.type()) ? Op::RealDiv : Op::TruncateDiv, op.inputs());
  op.set_output(activate(op, quotient, op.option(DivOptions::kActivation)));
}

// LiteRT divides floats as float64, so a quotient just below a whole number stays below it.
void floor_div(LiteOp& op) {
  if (!is_float(op.type())) return op.lower();
  const ValueId quotient =
      op.emit(Op::RealDiv, {op.cast(op.input(0), DType::f64), op.cast(op.input(1), DType::f64)});
  op.set_output(op.cast(op.emit(Op::Floor, {quotient}), op.type()));
}

// Variances and GELU are often written with powers of 2 and 3.
void power(LiteOp& op) {
  const std::optional<Array>& exponent = op.graph()[op.input(1)].constant;
  const bool is_plain = op.type() == DType::f32 && exponent && exponent->dtype() == DType::f32 &&
                        exponent->shape().rank == 0;
  const double times = is_plain ? exponent->number(0) : 0;
  if (times != 2 && times != 3) return op.lower();
  const ValueId squared = op.emit(Op::Mul, {op.input(0), op.input(0)});
  op.set_output(times == 2 ? squared : op.emit(Op::Mul, {squared, op.input(0)}));
}

void prelu(LiteOp& op) {
  const ValueId x = op.input(0);
  const ValueId below = op.emit(Op::Minimum, {x, op.scalar(op.type(), 0)});
  op.set_output(op.emit(Op::Add, {op.emit(Op::Relu, {x}), op.emit(Op::Mul, {below, op.input(1)})}));
}

void swapped(LiteOp& op) {
  op.lower_for(op.type(), {op.input(1), op.input(0)});
}

void not_equal(LiteOp& op) {
  op.set_output(op.emit(Op::LogicalNot, {op.emit_as(DType::boolean, Op::Equal, op.inputs())}));
}

constexpr Converter kBinaryConverters[] = {
    {"ADD", activated<AddOptions>, Op::Add},
    {"ADD_N", add_n},
    {"ATAN2", direct, Op::Atan2},
    {"BITWISE_XOR", direct, Op::BitwiseXor},
    {"DIV", divide},
    {"EQUAL", direct, Op::Equal},
    {"FLOOR_DIV", floor_div, Op::FloorDiv},
    {"FLOOR_MOD", direct, Op::FloorMod},
    {"GREATER", swapped, Op::Less},
    {"GREATER_EQUAL", swapped, Op::LessEqual},
    {"LESS", direct, Op::Less},
    {"LESS_EQUAL", direct, Op::LessEqual},
    {"LOGICAL_AND", direct, Op::LogicalAnd},
    {"LOGICAL_OR", direct, Op::LogicalOr},
    {"MAXIMUM", direct, Op::Maximum},
    {"MINIMUM", direct, Op::Minimum},
    {"MUL", activated<MulOptions>, Op::Mul},
    {"NOT_EQUAL", not_equal},
    {"POW", power, Op::Pow},
    {"PRELU", prelu},
    {"RIGHT_SHIFT", direct, Op::RightShift},
    {"SQUARED_DIFFERENCE", direct, Op::SquaredDifference},
    {"SUB", activated<SubOptions>, Op::Sub},
};

}  // namespace

std::span<const Converter> binary_ops() {
  return kBinaryConverters;
}

}  // namespace forge::tflite
