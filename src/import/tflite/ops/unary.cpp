// Elementwise ops of one operand.

#include <algorithm>
#include <span>

#include "import/tflite/convert/operands.h"
#include "runtime/params/elementwise_params.h"
#include "runtime/params/quantized_params.h"

namespace forge::tflite {
namespace {

void cast(LiteOp& op) {
  op.set_output(op.cast(op.input(0), op.output_type()));
}

void widen_half(LiteOp& op) {
  if (!is_float(op.type())) op.refuse("its input has no scale");
  cast(op);
}

void square(LiteOp& op) {
  op.set_output(op.emit(Op::Mul, {op.input(0), op.input(0)}));
}

template <int kLow>
void clamp_to_one(LiteOp& op) {
  op.lower_for(op.type(), {op.input(0), op.scalar(op.type(), kLow), op.scalar(op.type(), 1)});
}

void leaky_relu(LiteOp& op) {
  op.lower(rt::LeakyReluParams{op.option(LeakyReluOptions::kAlpha)});
}

void gelu(LiteOp& op) {
  op.set_output(
      op.emit(op.option(GeluOptions::kApproximate) ? Op::GeluTanh : Op::Gelu, {op.input(0)}));
}

void bucketize(LiteOp& op) {
  const std::vector<float> boundaries = op.option(BucketizeOptions::kBoundaries);
  if (!std::ranges::is_sorted(boundaries)) op.refuse("the boundaries are not sorted");
  op.lower_for(
      op.type(),
      {op.input(0), op.constant(Array::of(DType::f32, {std::ssize(boundaries)}, boundaries))});
}

void fake_quant(LiteOp& op) {
  const int32_t bits = op.option(FakeQuantOptions::kNumBits);
  if (bits < 2 || bits > 16) op.refuse("num_bits must be from 2 to 16");
  if (op.option(FakeQuantOptions::kNarrowRange))
    op.refuse("it has a narrow range, which LiteRT does not run either");
  const ValueId min = op.scalar(DType::f32, op.option(FakeQuantOptions::kMin));
  const ValueId max = op.scalar(DType::f32, op.option(FakeQuantOptions::kMax));
  op.lower_for(op.type(), {op.input(0), min, max}, rt::FakeQuantParams{0, (1 << bits) - 1, 0});
}

constexpr Converter kUnaryConverters[] = {
    {"ABS", direct, Op::Abs},
    {"BUCKETIZE", bucketize, Op::Bucketize},
    {"CAST", cast},
    {"CEIL", direct, Op::Ceil},
    {"COMPLEX_ABS", direct, Op::ComplexAbs},
    {"COS", direct, Op::Cos},
    {"DEQUANTIZE", widen_half},
    {"ELU", direct, Op::Elu},
    {"EXP", direct, Op::Exp},
    {"FAKE_QUANT", fake_quant, Op::FakeQuant},
    {"FLOOR", direct, Op::Floor},
    {"GELU", gelu},
    {"HARD_SWISH", direct, Op::HardSwish},
    {"IMAG", direct, Op::Imag},
    {"LEAKY_RELU", leaky_relu, Op::LeakyRelu},
    {"LOG", direct, Op::Log},
    {"LOGICAL_NOT", direct, Op::LogicalNot},
    {"LOGISTIC", direct, Op::Sigmoid},
    {"NEG", direct, Op::Neg},
    {"REAL", cast},
    {"RELU", direct, Op::Relu},
    {"RELU6", direct, Op::Relu6},
    {"RELU_0_TO_1", clamp_to_one<0>, Op::ClipByValue},
    {"RELU_N1_TO_1", clamp_to_one<-1>, Op::ClipByValue},
    {"ROUND", direct, Op::Rint},
    {"RSQRT", direct, Op::Rsqrt},
    {"SIGN", direct, Op::Sign},
    {"SIN", direct, Op::Sin},
    {"SQRT", direct, Op::Sqrt},
    {"SQUARE", square},
    {"TANH", direct, Op::Tanh},
};

}  // namespace

std::span<const Converter> unary_ops() {
  return kUnaryConverters;
}

}  // namespace forge::tflite
