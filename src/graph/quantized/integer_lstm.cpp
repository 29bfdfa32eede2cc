#include "graph/quantized/integer_lstm.h"

#include <algorithm>

#include "graph/quantized/integer_layers.h"
#include "runtime/kernels/integer/fixed_point.h"
#include "runtime/params/array_params.h"

namespace forge {
namespace {

// An LSTM's multipliers pass through float32.
rt::Multiplier float_multiplier(double real) {
  return rt::quantize_multiplier(static_cast<float>(real));
}

rt::QLstmParams::Gate gate_multipliers(GraphBuilder& out, const IntegerLstm& lstm,
                                       const IntegerLstm::Gate& gate, int cell_exponent) {
  const auto scale_of = [&](ValueId weights) { return quantized_type_of(out, weights).scale; };
  rt::QLstmParams::Gate result{};
  result.input = float_multiplier(scale_of(gate.weights) * lstm.input.scale / gate.sum_scale);
  result.recurrent =
      float_multiplier(scale_of(gate.recurrent_weights) * lstm.output.scale / gate.sum_scale);
  if (gate.peephole) {
    result.peephole = float_multiplier(std::ldexp(double{scale_of(*gate.peephole)}, cell_exponent) /
                                       gate.sum_scale);
  }
  if (gate.norm_weights) {
    const float scale = scale_of(*gate.norm_weights);
    result.norm = float_multiplier(scale);
    result.zero_variance = static_cast<int32_t>(std::clamp(10000 * scale, 1.F, 1e9F));
  }
  return result;
}

}  // namespace

IntegerLstmCell::IntegerLstmCell(GraphBuilder& out, IntegerLstm lstm) : lstm_(std::move(lstm)) {
  const int cell_exponent = exact_log2(lstm_.cell.scale).value_or(0);
  if (lstm_.cell.dtype != DType::i16 || cell_exponent < -15 || cell_exponent > -9) {
    throw Error(
        Fault::model,
        "its cell state must be int16, with a scale from 2^-15 to 2^-9 that is a power of two");
  }
  std::vector<ValueId> weights;
  std::vector<ValueId> recurrent_weights;
  std::vector<ValueId> biases;
  std::vector<ValueId> peepholes;
  std::vector<ValueId> norm_weights;
  bool has_peepholes = false;
  for (const IntegerLstm::Gate& gate : lstm_.gates) {
    params_.gates[weights.size()] = gate_multipliers(out, lstm_, gate, cell_exponent);
    const ValueId zeros = out.cast(out.emit(Op::ZerosLike, {gate.bias}), DType::i16);
    weights.push_back(gate.weights);
    recurrent_weights.push_back(gate.recurrent_weights);
    biases.push_back(gate.bias);
    peepholes.push_back(gate.peephole.value_or(zeros));
    norm_weights.push_back(gate.norm_weights.value_or(zeros));
    has_peepholes = has_peepholes || gate.peephole;
  }
  weights_ = out.transpose(emit_stacked_weights(out, weights), {1, 0});
  recurrent_weights_ = out.transpose(emit_stacked_weights(out, recurrent_weights), {1, 0});
  biases_ = out.emit(Op::Pack, biases, rt::NewAxisParams{0});
  peepholes_ = out.emit(Op::Pack, peepholes, rt::NewAxisParams{0});
  norm_weights_ = out.emit(Op::Pack, norm_weights, rt::NewAxisParams{0});
  if (lstm_.projection) {
    lstm_.projection->weights = emit_transposed_weights(out, lstm_.projection->weights, {1, 0});
  }

  const Dim cells = (*out.shape(weights[0]))[0];
  if (has_peepholes)
    params_.peephole_width =
        static_cast<int32_t>(std::min(lstm_.peephole_width.value_or(cells), cells));
  params_.has_layer_norm = lstm_.gates[0].norm_weights ? 1 : 0;
  params_.cell_integer_bits = 15 + cell_exponent;
  if (lstm_.cell_clip > 0) {
    params_.cell_clip =
        static_cast<int32_t>(std::min<float>(lstm_.cell_clip / lstm_.cell.scale, INT16_MAX));
  }
  params_.hidden = float_multiplier(std::ldexp(1.0 / lstm_.hidden.scale, -30));
  params_.hidden_zero_point = lstm_.hidden.zero_point;
}

ValueId IntegerLstmCell::input_sums(GraphBuilder& out, ValueId x) const {
  return emit_matmul_sums(out, x, lstm_.input.zero_point, weights_);
}

ValueId IntegerLstmCell::step(GraphBuilder& out, ValueId input_sums,
                              std::vector<ValueId>& states) const {
  const ValueId recurrent_sums =
      emit_matmul_sums(out, states[0], lstm_.output.zero_point, recurrent_weights_);
  states =
      out.emit_node(Op::QLstmCell, DType::i16,
                    {input_sums, recurrent_sums, states[1], biases_, peepholes_, norm_weights_},
                    {DType::i8, DType::i16}, params_);
  if (lstm_.projection) states[0] = project(out, states[0]);
  return states[0];
}

ValueId IntegerLstmCell::project(GraphBuilder& out, ValueId hidden) const {
  const IntegerLstm::Projection& projection = *lstm_.projection;
  const float scale =
      quantized_type_of(out, projection.weights).scale * lstm_.hidden.scale / lstm_.output.scale;
  rt::QGemmParams params{lstm_.hidden.zero_point, 0, requantization(lstm_.output)};
  if (projection.limit > 0) {
    params.output.low = -projection.limit;
    params.output.high = projection.limit;
  }
  const ValueId bias =
      projection.bias ? *projection.bias : emit_zero_bias(out, projection.weights, -1, DType::i32);
  return out.emit(Op::QMatMul, {hidden, projection.weights, bias, out.scalar(DType::f64, scale)},
                  params);
}

ValueId emit_basic_lstm_gates(GraphBuilder& out, ValueId sums, float scale) {
  const rt::Multiplier multiplier = rt::quantize_multiplier(4096.0 * scale);
  const auto apply = [&](Op op, ValueId x, int64_t y) {
    return out.emit_as(DType::i64, op, {x, out.scalar(DType::i64, static_cast<double>(y))});
  };
  const auto divide = [&](ValueId x, int bits) {
    const int64_t divisor = int64_t{1} << bits;
    return apply(Op::FloorDiv, apply(Op::Add, x, divisor / 2), divisor);
  };
  const ValueId product = apply(Op::Mul, out.cast(sums, DType::i64), multiplier.significand);
  const ValueId gates = divide(divide(product, std::clamp(31 - multiplier.exponent, 0, 31)),
                               std::max(-multiplier.exponent, 0));
  return out.cast(apply(Op::Minimum, apply(Op::Maximum, gates, INT16_MIN), INT16_MAX), DType::i16);
}

}  // namespace forge
