// Elementwise ops of one operand.

#include <algorithm>

#include "import/tensorflow/convert/tf_op.h"
#include "runtime/params/elementwise_params.h"

namespace forge::tensorflow {
namespace {

// The low bits of the significand that a cast drops, for the pairs where TensorFlow can truncate.
int truncated_bits(DType from, DType to) {
  if (from == DType::f64 && (to == DType::f32 || to == DType::c64)) return 53 - 24;
  if (from == DType::f64 && to == DType::f16) return 53 - 11;
  if ((from == DType::f32 || from == DType::c64) && to == DType::f16) return 24 - 11;
  return from == DType::f32 && to == DType::bf16 ? 24 - 8 : 0;
}

void cast(TfOp& op) {
  const DType to = op.type_attr("DstT");
  ValueId x = op.input(0);
  if (const int bits = truncated_bits(op.type(), to); bits > 0 && op.flag("Truncate", false)) {
    if (op.type() == DType::c64) x = op.cast(x, DType::f32);
    x = op.emit(Op::ClearLowBits, {x}, rt::ClearLowBitsParams{bits});
  }
  op.set_output(op.cast(x, to));
}

void predicate(TfOp& op) {
  op.lower_to({DType::boolean});
}

void rounding(TfOp& op) {
  if (is_float(op.type())) return op.lower();
  op.set_output(op.input(0));
}

void square(TfOp& op) {
  op.set_output(op.emit(Op::Mul, {op.input(0), op.input(0)}));
}

void reciprocal(TfOp& op) {
  op.set_output(op.emit(Op::RealDiv, {op.scalar(op.type(), 1), op.input(0)}));
}

void leaky_relu(TfOp& op) {
  op.lower(rt::LeakyReluParams{op.real("alpha", 0.2F)});
}

void population_count(TfOp& op) {
  op.lower_to({DType::u8});
}

void part_of_complex(TfOp& op) {
  op.lower_to({DType::f32});
}

void real_part(TfOp& op) {
  op.set_output(op.cast(op.input(0), DType::f32));
}

void bucketize(TfOp& op) {
  const std::vector<float> boundaries = op.reals("boundaries");
  if (!std::ranges::is_sorted(boundaries)) op.refuse("the boundaries are not sorted");
  const Array sorted = Array::of(DType::f32, {std::ssize(boundaries)}, boundaries);
  op.set_output(op.emit_as(DType::i32, Op::Bucketize, {op.input(0), op.constant(sorted)}));
}

// clang-format off
constexpr Converter kUnaryConverters[] = {
    {"Abs", "T", direct},
    {"Acos", "T", direct},
    {"Acosh", "T", direct},
    {"Angle", "T", part_of_complex},
    {"Asin", "T", direct},
    {"Asinh", "T", direct},
    {"Atan", "T", direct},
    {"Atanh", "T", direct},
    {"BesselI0", "T", direct},
    {"BesselI0e", "T", direct},
    {"BesselI1", "T", direct},
    {"BesselI1e", "T", direct},
    {"Bucketize", "T", bucketize},
    {"Cast", "T", cast},
    {"Ceil", "T", direct},
    {"ComplexAbs", "T", part_of_complex},
    {"Conj", "T", direct},
    {"Cos", "T", direct},
    {"Cosh", "T", direct},
    {"Digamma", "T", direct},
    {"Elu", "T", direct},
    {"Erf", "T", direct},
    {"Erfc", "T", direct},
    {"Erfinv", "T", direct},
    {"Exp", "T", direct},
    {"Expm1", "T", direct},
    {"Floor", "T", direct},
    {"Imag", "T", part_of_complex},
    {"Inv", "T", reciprocal},
    {"Invert", "T", direct},
    {"IsFinite", "T", predicate},
    {"IsInf", "T", predicate},
    {"IsNan", "T", predicate},
    {"LeakyRelu", "T", leaky_relu},
    {"Lgamma", "T", direct},
    {"Log", "T", direct},
    {"Log1p", "T", direct},
    {"LogicalNot", "boolean", direct},
    {"Ndtri", "T", direct},
    {"Neg", "T", direct},
    {"PopulationCount", "T", population_count},
    {"Real", "T", real_part},
    {"Reciprocal", "T", reciprocal},
    {"Relu", "T", direct},
    {"Relu6", "T", direct},
    {"Rint", "T", direct},
    {"Round", "T", rounding, Op::Rint},
    {"Rsqrt", "T", direct},
    {"Selu", "T", direct},
    {"Sigmoid", "T", direct},
    {"Sign", "T", direct},
    {"Sin", "T", direct},
    {"Sinh", "T", direct},
    {"Softplus", "T", direct},
    {"Softsign", "T", direct},
    {"Sqrt", "T", direct},
    {"Square", "T", square},
    {"Tan", "T", direct},
    {"Tanh", "T", direct},
};
// clang-format on

}  // namespace

std::span<const Converter> unary_ops() {
  return kUnaryConverters;
}

}  // namespace forge::tensorflow
