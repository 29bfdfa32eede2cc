#include "graph/quantized/activations.h"

#include <algorithm>

#include "graph/quantized/conversions.h"
#include "graph/quantized/tables.h"
#include "runtime/kernels/integer/fixed_point_math.h"

namespace forge {
namespace {

using rt::Fixed16;

// A scale of 2^-12, or up to `max_doublings` times twice that, needs no rounding.
ValueId emit_sigmoid_family(GraphBuilder& out, Op op, ValueId x, const QuantizedType& output,
                            int max_doublings) {
  const QuantizedType input = quantized_type_of(out, x);
  if (input.zero_point != 0 || output.zero_point != 0 || exact_log2(output.scale) != -15) {
    throw Error(Fault::model, "for int16, its zero points must be 0, and its output's scale 2^-15");
  }
  rt::QSigmoidParams params{};
  const int doublings = exact_log2(input.scale).value_or(INT8_MIN) + 12;
  if (doublings >= 0 && doublings <= max_doublings) {
    params.factor = 3 << doublings;
  } else {
    double factor = input.scale * 12288.0;
    while (factor <= INT16_MAX / 2.0 && params.shift < 31) {
      factor *= 2;
      ++params.shift;
    }
    params.factor = static_cast<int32_t>(std::min<double>(factor, INT32_MAX));
  }
  return with_type(out, out.emit(op, {x}, params), output);
}

// With a significand in Q0.15.
rt::Multiplier short_multiplier(float real) {
  const rt::Multiplier wide = rt::quantize_multiplier(real);
  return {Fixed16::saturate(rt::rounding_shift_right(wide.significand, 16)),
          std::min(wide.exponent, 31)};
}

// Of a softmax of int8, whose differences are in Q5.26.
rt::QSoftmaxParams byte_softmax_params(double step) {
  rt::QSoftmaxParams params{};
  params.multiplier = rt::quantize_multiplier(std::min<double>(std::ldexp(step, 26), INT32_MAX));
  if (params.multiplier.significand <= 0 || params.multiplier.exponent < 1) {
    throw Error(Fault::model, "beta times its input's scale must be at least 2^-26");
  }
  params.max_distance = (31 << 26) >> params.multiplier.exponent;
  params.inverse = rt::quantize_multiplier(std::ldexp(1.0, 31 - params.multiplier.exponent) /
                                           params.multiplier.significand);
  return params;
}

ValueId table_of_powers(GraphBuilder& out, const rt::QSoftmaxParams& params) {
  std::vector<int32_t> powers(256);
  for (int32_t distance = 0; distance <= std::min(params.max_distance, 255); ++distance) {
    powers[distance] =
        rt::Fixed32::exp(rt::multiply_rounding_twice(-distance, params.multiplier), 5);
  }
  return out.constant(Array::of(DType::i32, {256}, powers));
}

ValueId emit_qsoftmax16(GraphBuilder& out, ValueId x, double step) {
  const Array powers = unit_interpolation_table(-10, 0, [](double at) { return std::exp(at); });
  const Array inverses = unit_interpolation_table(0, 1, [](double at) { return 1 / (1 + at); });
  rt::QSoftmaxParams params{};
  params.multiplier = rt::quantize_multiplier(step / (10.0 / 65535));
  return out.emit(Op::QSoftmax16, {x, out.constant(powers), out.constant(inverses)}, params);
}

}  // namespace

ValueId emit_qsigmoid(GraphBuilder& out, ValueId x, const QuantizedType& output) {
  if (out.dtype(x) == DType::i16) return emit_sigmoid_family(out, Op::QSigmoid16, x, output, 0);
  return emit_real_function(out, x, output, [](float real) {
    return 1 / (1 + static_cast<float>(std::exp(-double{real})));
  });
}

ValueId emit_qtanh(GraphBuilder& out, ValueId x, const QuantizedType& output) {
  if (out.dtype(x) == DType::i16) return emit_sigmoid_family(out, Op::QTanh16, x, output, 1);
  return emit_real_function(out, x, output,
                            [](float real) { return static_cast<float>(std::tanh(double{real})); });
}

// x times a gate from 0 to 1, in 16-bit arithmetic, on an input with 7 more bits.
ValueId emit_qhard_swish(GraphBuilder& out, ValueId x, const QuantizedType& output) {
  const QuantizedType input = quantized_type_of(out, x);
  const float fine_scale = input.scale / 128;
  const rt::Multiplier to_output = short_multiplier(fine_scale / output.scale);
  const rt::Multiplier to_thirds = short_multiplier(fine_scale / (3.F / 32768));
  if (to_output.exponent > 0) {
    throw Error(Fault::model, "its input's scale must be less than 128 times its output's");
  }
  return emit_byte_table(out, x, output, [&](int32_t value) {
    const int16_t fine = Fixed16::wrap((value - input.zero_point) * 128);
    // The last doubling comes after the multiplication, so that it alone decides what saturates.
    const int early = std::max(to_thirds.exponent - 1, 0);
    const int16_t thirds = Fixed16::shift(
        Fixed16::multiply(Fixed16::shift(fine, early), Fixed16::wrap(to_thirds.significand)),
        to_thirds.exponent - early);
    const int32_t gate = (thirds + 32768) >> 1;
    const int32_t gated =
        gate * Fixed16::multiply(fine, Fixed16::wrap(to_output.significand)) / 32768;
    return rt::rounding_shift_right(gated, -to_output.exponent) + output.zero_point;
  });
}

ValueId emit_qsqrt(GraphBuilder& out, ValueId x, const QuantizedType& output) {
  const QuantizedType input = quantized_type_of(out, x);
  if (input.dtype != DType::i16) {
    return emit_byte_table(out, x, output, [&](int32_t value) {
      const float root = std::sqrt(std::max(input.to_real(value), 0.F));
      return output.from_steps(std::trunc(root / output.scale));
    });
  }
  const ValueId root = out.emit(Op::Sqrt, {out.emit(Op::Relu, {emit_dequantize(out, x)})});
  const ValueId steps = out.emit(Op::RealDiv, {root, out.scalar(DType::f32, output.scale)});
  const Quantization whole_steps{{1}, {output.zero_point}};
  return with_type(out, emit_quantize(out, out.emit(Op::Floor, {steps}), DType::i16, whole_steps),
                   output);
}

ValueId emit_qrsqrt(GraphBuilder& out, ValueId x, const QuantizedType& output) {
  const QuantizedType input = quantized_type_of(out, x);
  if (input.dtype == DType::i16) {
    return emit_real_function(out, x, output, [&](float real) {
      return real > 0 ? 1 / std::sqrt(real) : output.to_real(INT16_MAX);
    });
  }
  constexpr int kFractionBits = 20;
  const rt::Multiplier scale =
      rt::quantize_multiplier(1.0 / (std::sqrt(double{input.scale}) * output.scale));
  return emit_byte_table(out, x, output, [&](int32_t value) {
    if (value <= input.zero_point) return output.highest();
    const rt::Multiplier root = rt::fixed_inverse_sqrt(value - input.zero_point);
    const int32_t fixed =
        rt::multiply_rounding_twice(1, {root.significand, root.exponent + kFractionBits});
    return output.from_steps(
        rt::multiply_rounding_twice(fixed, {scale.significand, scale.exponent - kFractionBits}));
  });
}

ValueId emit_qprelu(GraphBuilder& out, ValueId x, ValueId slope, const QuantizedType& output) {
  const QuantizedType input = quantized_type_of(out, x);
  const QuantizedType slopes = quantized_type_of(out, slope);
  const double scale = input.scale;
  rt::RescaleParams params =
      rescale_params(input.zero_point, {scale / output.scale, scale * slopes.scale / output.scale},
                     requantization(output));
  params.slope_zero_point = slopes.zero_point;
  return with_type(out, out.emit(Op::QPRelu, {x, slope}, params), output);
}

ValueId emit_qsoftmax(GraphBuilder& out, ValueId x, const QuantizedType& output, float beta) {
  const double step = double{beta} * quantized_type_of(out, x).scale;
  if (out.dtype(x) == DType::i16) return with_type(out, emit_qsoftmax16(out, x, step), output);
  const ValueId powers = table_of_powers(out, byte_softmax_params(step));
  return with_type(out, out.emit_node(Op::QSoftmax, output.dtype, {x, powers}, {output.dtype})[0],
                   output);
}

ValueId emit_qlog_softmax(GraphBuilder& out, ValueId x, const QuantizedType& output) {
  if (output != QuantizedType{DType::i8, 1.F / 16, INT8_MAX}) {
    throw Error(Fault::model, "its output must have 8 bits, which span -16 to 0");
  }
  const rt::QSoftmaxParams params = byte_softmax_params(quantized_type_of(out, x).scale);
  return with_type(out, out.emit(Op::QLogSoftmax, {x, table_of_powers(out, params)}, params),
                   output);
}

}  // namespace forge
