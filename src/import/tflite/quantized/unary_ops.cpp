// Elementwise ops of one quantized operand.

#include <cmath>
#include <numbers>

#include "graph/quantized/activations.h"
#include "graph/quantized/conversions.h"
#include "graph/quantized/tables.h"
#include "import/tflite/quantized/families.h"
#include "import/tflite/quantized/quantized_operands.h"

namespace forge::tflite {
namespace {

// `slope` is that below zero.
void rectify(LiteOp& op, float slope, Interval clamp) {
  const double scale = quantized_type_of(op, op.input(0)).scale;
  const QuantizedType output = quantized_output(op);
  op.set_output(emit_rescale(op, op.input(0), output,
                             {scale / output.scale, scale * slope / output.scale}, clamp));
}

template <int kLow, int kHigh>
void clamped_relu(LiteOp& op) {
  rectify(op, 1, {kLow, kHigh});
}

void relu(LiteOp& op) {
  rectify(op, 1, {0});
}

void leaky_relu(LiteOp& op) {
  rectify(op, op.option(LeakyReluOptions::kAlpha), {});
}

void absolute(LiteOp& op) {
  rectify(op, -1, {});
}

template <ValueId (*kEmit)(GraphBuilder&, ValueId, const QuantizedType&)>
void built_by(LiteOp& op) {
  op.set_output(kEmit(op, op.input(0), quantized_output(op)));
}

template <float (*kFunction)(float)>
void tabulated(LiteOp& op) {
  op.set_output(emit_real_function(op, op.input(0), quantized_output(op), kFunction));
}

float real_exp(float x) {
  return static_cast<float>(std::exp(double{x}));
}

float real_elu(float x) {
  return x < 0 ? static_cast<float>(std::expm1(double{x})) : x;
}

float real_gelu(float x) {
  constexpr auto kRootOfHalf = static_cast<float>(std::numbers::sqrt2 / 2);
  return 0.5F * x * static_cast<float>(std::erfc(double{x * -kRootOfHalf}));
}

float real_gelu_by_tanh(float x) {
  constexpr auto kFactor = static_cast<float>(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
  const float argument = kFactor * (x + 0.044715F * x * x * x);
  return 0.5F * x * (1 + static_cast<float>(std::tanh(double{argument})));
}

void gelu(LiteOp& op) {
  op.option(GeluOptions::kApproximate) ? tabulated<real_gelu_by_tanh>(op)
                                       : tabulated<real_gelu>(op);
}

void logarithm(LiteOp& op) {
  const QuantizedType output = quantized_output(op);
  op.set_output(emit_real_function(op, op.input(0), output, [&](float x) {
    return x > 0 ? static_cast<float>(std::log(double{x})) : output.to_real(output.lowest());
  }));
}

constexpr Converter kUnaryConverters[] = {
    {"ABS", absolute},
    {"ELU", tabulated<real_elu>},
    {"EXP", tabulated<real_exp>},
    {"GELU", gelu},
    {"HARD_SWISH", built_by<emit_qhard_swish>},
    {"LEAKY_RELU", leaky_relu},
    {"LOG", logarithm},
    {"LOGISTIC", built_by<emit_qsigmoid>},
    {"NEG", direct, Op::Neg},  // of the integers, whatever they stand for
    {"RELU", relu},
    {"RELU6", clamped_relu<0, 6>},
    {"RELU_0_TO_1", clamped_relu<0, 1>},
    {"RELU_N1_TO_1", clamped_relu<-1, 1>},
    {"RSQRT", built_by<emit_qrsqrt>},
    {"SQRT", built_by<emit_qsqrt>},
    {"TANH", built_by<emit_qtanh>},
};

}  // namespace

std::span<const Converter> quantized_unary_ops() {
  return kUnaryConverters;
}

}  // namespace forge::tflite
