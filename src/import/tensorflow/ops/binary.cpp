// Elementwise ops of several operands.

#include "import/tensorflow/ops/operands.h"

namespace forge::tensorflow {
namespace {

bool is_inexact(DType type) {
  return is_float(type) || type == DType::c64;
}

// Null unless the value is a constant of rank 0.
const Array* scalar_constant(TfOp& op, ValueId value) {
  const std::optional<Array>& constant = op.graph()[value].constant;
  return constant && constant->shape().rank == 0 ? &*constant : nullptr;
}

void add_n(TfOp& op) {
  ValueId sum = op.input(0);
  for (size_t i = 1; i < op.inputs().size(); ++i) sum = op.emit(Op::Add, {sum, op.input(i)});
  op.set_output(sum);
}

void divide(TfOp& op) {
  op.set_output(op.emit(is_inexact(op.type()) ? Op::RealDiv : Op::TruncateDiv, op.inputs()));
}

void rounded_division(TfOp& op, Op rounding) {
  if (!is_float(op.type())) return op.lower();
  // The cast makes a 16-bit quotient round to its own type first, as TensorFlow's does.
  const ValueId quotient = widen_half(op, op.emit(Op::RealDiv, op.inputs()));
  op.set_output(op.cast(op.emit(rounding, {quotient}), op.type()));
}

void floor_div(TfOp& op) {
  rounded_division(op, Op::Floor);
}

void truncate_div(TfOp& op) {
  rounded_division(op, Op::Trunc);
}

// Variances and GELU are often written with powers of 2 and 3.
void power(TfOp& op) {
  const Array* exponent = is_float(op.type()) ? scalar_constant(op, op.input(1)) : nullptr;
  const double times = exponent != nullptr ? exponent->number(0) : 0;
  if (times != 2 && times != 3) return op.lower();
  const ValueId square = op.emit(Op::Mul, {op.input(0), op.input(0)});
  op.set_output(times == 2 ? square : op.emit(Op::Mul, {square, op.input(0)}));
}

void zero_where_zero(TfOp& op, ValueId operand, ValueId result) {
  const ValueId zero = op.scalar(op.type(), 0);
  const ValueId is_zero = op.emit_as(DType::boolean, Op::Equal, {operand, zero});
  op.set_outputs(op.emit_node(Op::SelectV2, op.type(), {is_zero, zero, result}, {op.type()}));
}

void zero_where_y_is(TfOp& op) {
  zero_where_zero(op, op.input(1), op.emit(op.target(), op.inputs()));
}

void x_div_y(TfOp& op) {
  zero_where_zero(op, op.input(0), op.emit(Op::RealDiv, op.inputs()));
}

void x_log_y(TfOp& op) {
  const ValueId logarithm = op.emit(op.target(), {op.input(1)});
  zero_where_zero(op, op.input(0), op.emit(Op::Mul, {op.input(0), logarithm}));
}

void compare(TfOp& op) {
  op.lower_to({DType::boolean});
}

void compare_swapped(TfOp& op) {
  op.set_output(op.emit_as(DType::boolean, op.target(), {op.input(1), op.input(0)}));
}

ValueId emit_equal(TfOp& op) {
  // The lenient kernel hides its result's shape from the compiler, and a scalar needs no leniency.
  const bool strict = op.flag("incompatible_shape_error", true) ||
                      scalar_constant(op, op.input(0)) != nullptr ||
                      scalar_constant(op, op.input(1)) != nullptr;
  return op.emit_as(DType::boolean, strict ? Op::Equal : Op::EqualOrFalse, op.inputs());
}

void equal(TfOp& op) {
  op.set_output(emit_equal(op));
}

void not_equal(TfOp& op) {
  op.set_output(op.emit(Op::LogicalNot, {emit_equal(op)}));
}

void approximate_equal(TfOp& op) {
  const ValueId distance = op.emit(Op::Abs, {op.emit(Op::Sub, op.inputs())});
  const ValueId tolerance = op.scalar(op.type(), op.real("tolerance", 1e-5F));
  op.set_output(op.emit_as(DType::boolean, Op::LessEqual, {distance, tolerance}));
}

void make_complex(TfOp& op) {
  op.lower_to({op.type_attr("Tout", DType::c64)});
}

// clang-format off
constexpr Converter kBinaryConverters[] = {
    {"AccumulateNV2", "T, T...", add_n},
    {"Add", "T, T", direct},
    {"AddN", "T, T...", add_n},
    {"AddV2", "T, T", direct, Op::Add},
    {"ApproximateEqual", "T, T", approximate_equal},
    {"Atan2", "T, T", direct},
    {"Betainc", "T, T, T", direct},
    {"BitwiseAnd", "T, T", direct},
    {"BitwiseOr", "T, T", direct},
    {"BitwiseXor", "T, T", direct},
    {"ClipByValue", "T, T, T", direct},
    {"Complex", "T, T", make_complex},
    {"Cross", "T, T", direct},
    {"Div", "T, T", divide},
    {"DivNoNan", "T, T", zero_where_y_is, Op::RealDiv},
    {"Equal", "T, T", equal},
    {"FloorDiv", "T, T", floor_div},
    {"FloorMod", "T, T", direct},
    {"Greater", "T, T", compare_swapped, Op::Less},
    {"GreaterEqual", "T, T", compare_swapped, Op::LessEqual},
    {"Igamma", "T, T", direct},
    {"Igammac", "T, T", direct},
    {"LeftShift", "T, T", direct},
    {"Less", "T, T", compare},
    {"LessEqual", "T, T", compare},
    {"LogicalAnd", "boolean, boolean", direct},
    {"LogicalOr", "boolean, boolean", direct},
    {"Maximum", "T, T", direct},
    {"Minimum", "T, T", direct},
    {"Mod", "T, T", direct, Op::TruncateMod},
    {"Mul", "T, T", direct},
    {"MulNoNan", "T, T", zero_where_y_is, Op::Mul},
    {"NextAfter", "T, T", direct},
    {"NotEqual", "T, T", not_equal},
    {"Polygamma", "T, T", direct},
    {"Pow", "T, T", power},
    {"RealDiv", "T, T", divide},
    {"RightShift", "T, T", direct},
    {"Select", "boolean, T, T", direct},
    {"SelectV2", "boolean, T, T", direct},
    {"SquaredDifference", "T, T", direct},
    {"Sub", "T, T", direct},
    {"TruncateDiv", "T, T", truncate_div},
    {"TruncateMod", "T, T", direct},
    {"Xdivy", "T, T", x_div_y},
    {"Xlog1py", "T, T", x_log_y, Op::Log1p},
    {"Xlogy", "T, T", x_log_y, Op::Log},
    {"Zeta", "T, T", direct},
};
// clang-format on

}  // namespace

std::span<const Converter> binary_ops() {
  return kBinaryConverters;
}

}  // namespace forge::tensorflow
