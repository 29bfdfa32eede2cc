// Elementwise ops of several operands.

#include "model/ops/operands.h"

namespace forge::model {
namespace {

bool is_inexact(DType type) {
  return is_float(type) || type == DType::c64;
}

// Null unless the value is a constant of rank 0.
const Array* scalar_constant(Op& op, ValueId value) {
  const std::optional<Array>& constant = op.graph()[value].constant;
  return constant && constant->shape().rank == 0 ? &*constant : nullptr;
}

void add_n(Op& op) {
  ValueId sum = op.input(0);
  for (size_t i = 1; i < op.inputs().size(); ++i) sum = op.emit("Add", {sum, op.input(i)});
  op.set_output(sum);
}

void divide(Op& op) {
  op.set_output(op.emit(is_inexact(op.type()) ? "RealDiv" : "TruncateDiv", op.inputs()));
}

void rounded_division(Op& op, const char* rounding) {
  if (!is_float(op.type())) return op.lower();
  // The cast makes a 16-bit quotient round to its own type first, as TensorFlow's does.
  const ValueId quotient = widen_half(op, op.emit("RealDiv", op.inputs()));
  op.set_output(op.cast(op.emit(rounding, {quotient}), op.type()));
}

void floor_div(Op& op) {
  rounded_division(op, "Floor");
}

void truncate_div(Op& op) {
  rounded_division(op, "Trunc");
}

// Variances and GELU are often written with powers of 2 and 3.
void power(Op& op) {
  const Array* exponent = is_float(op.type()) ? scalar_constant(op, op.input(1)) : nullptr;
  const double times = exponent != nullptr ? exponent->number(0) : 0;
  if (times != 2 && times != 3) return op.lower();
  const ValueId square = op.emit("Mul", {op.input(0), op.input(0)});
  op.set_output(times == 2 ? square : op.emit("Mul", {square, op.input(0)}));
}

void zero_where_zero(Op& op, ValueId operand, ValueId result) {
  const ValueId zero = op.scalar(op.type(), 0);
  const ValueId is_zero = op.emit_as(DType::boolean, "Equal", {operand, zero});
  op.set_outputs(op.emit_node("SelectV2", op.type(), {is_zero, zero, result}, {op.type()}));
}

void zero_where_y_is(Op& op) {
  zero_where_zero(op, op.input(1), op.emit(op.kernel(), op.inputs()));
}

void x_div_y(Op& op) {
  zero_where_zero(op, op.input(0), op.emit("RealDiv", op.inputs()));
}

void x_log_y(Op& op) {
  const ValueId logarithm = op.emit(op.kernel(), {op.input(1)});
  zero_where_zero(op, op.input(0), op.emit("Mul", {op.input(0), logarithm}));
}

void compare(Op& op) {
  op.lower_to({DType::boolean});
}

void compare_swapped(Op& op) {
  op.set_output(op.emit_as(DType::boolean, op.kernel(), {op.input(1), op.input(0)}));
}

ValueId emit_equal(Op& op) {
  // The lenient kernel hides its result's shape from the compiler, and a scalar needs no leniency.
  const bool strict = op.flag("incompatible_shape_error", true) ||
                      scalar_constant(op, op.input(0)) != nullptr ||
                      scalar_constant(op, op.input(1)) != nullptr;
  return op.emit_as(DType::boolean, strict ? "Equal" : "EqualOrFalse", op.inputs());
}

void equal(Op& op) {
  op.set_output(emit_equal(op));
}

void not_equal(Op& op) {
  op.set_output(op.emit("LogicalNot", {emit_equal(op)}));
}

void approximate_equal(Op& op) {
  const ValueId distance = op.emit("Abs", {op.emit("Sub", op.inputs())});
  const ValueId tolerance = op.scalar(op.type(), op.real("tolerance", 1e-5F));
  op.set_output(op.emit_as(DType::boolean, "LessEqual", {distance, tolerance}));
}

void make_complex(Op& op) {
  op.lower_to({op.type_attr("Tout", DType::c64)});
}

// clang-format off
constexpr OpRule kRules[] = {
    {"AccumulateNV2", "TT*", add_n},
    {"Add", "TT", direct},
    {"AddN", "TT*", add_n},
    {"AddV2", "TT", direct, "Add"},
    {"ApproximateEqual", "TT", approximate_equal},
    {"Atan2", "TT", direct},
    {"Betainc", "TTT", direct},
    {"BitwiseAnd", "TT", direct},
    {"BitwiseOr", "TT", direct},
    {"BitwiseXor", "TT", direct},
    {"ClipByValue", "TTT", direct},
    {"Complex", "TT", make_complex},
    {"Cross", "TT", direct},
    {"Div", "TT", divide},
    {"DivNoNan", "TT", zero_where_y_is, "RealDiv"},
    {"Equal", "TT", equal},
    {"FloorDiv", "TT", floor_div},
    {"FloorMod", "TT", direct},
    {"Greater", "TT", compare_swapped, "Less"},
    {"GreaterEqual", "TT", compare_swapped, "LessEqual"},
    {"Igamma", "TT", direct},
    {"Igammac", "TT", direct},
    {"LeftShift", "TT", direct},
    {"Less", "TT", compare},
    {"LessEqual", "TT", compare},
    {"LogicalAnd", "BB", direct},
    {"LogicalOr", "BB", direct},
    {"Maximum", "TT", direct},
    {"Minimum", "TT", direct},
    {"Mod", "TT", direct, "TruncateMod"},
    {"Mul", "TT", direct},
    {"MulNoNan", "TT", zero_where_y_is, "Mul"},
    {"NextAfter", "TT", direct},
    {"NotEqual", "TT", not_equal},
    {"Polygamma", "TT", direct},
    {"Pow", "TT", power},
    {"RealDiv", "TT", divide},
    {"RightShift", "TT", direct},
    {"Select", "BTT", direct},
    {"SelectV2", "BTT", direct},
    {"SquaredDifference", "TT", direct},
    {"Sub", "TT", direct},
    {"TruncateDiv", "TT", truncate_div},
    {"TruncateMod", "TT", direct},
    {"Xdivy", "TT", x_div_y},
    {"Xlog1py", "TT", x_log_y, "Log1p"},
    {"Xlogy", "TT", x_log_y, "Log"},
    {"Zeta", "TT", direct},
};
// clang-format on

}  // namespace

std::span<const OpRule> binary_ops() {
  return kRules;
}

}  // namespace forge::model
