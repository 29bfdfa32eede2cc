// TensorFlow's fused LSTM over a sequence of [time, batch, features], with packed weights.

#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/matmul/packing.h"
#include "runtime/kernels/rnn/rnn_common.h"
#include "runtime/params/recurrent_params.h"

namespace forge::rt {
namespace {

enum Operand { kSteps, kX, kFirstCell, kFirstHidden, kWeights, kPeepI, kPeepF, kPeepO, kBias };
enum Result { kGateI, kCell, kGateF, kGateO, kCandidate, kSquashedCell, kHidden, kResults };

// One example at one time: fills row `row` of every result.
void finish_cell(Context& c, const BlockLstmParams& params, const float* gate_sums,
                 const float* last_cell, Dim row) {
  const Dim units = c.output(0).shape[2];
  const auto result = [&](Result which) { return c.output(which).as<float>() + row * units; };
  const auto load_gate = [&](Result which, Dim place, float extra) {
    float* gate = result(which);
    const float* bias = c.input(kBias).as<float>() + place * units;
    for (Dim i = 0; i < units; ++i) gate[i] = gate_sums[place * units + i] + bias[i] + extra;
    return gate;
  };
  const auto open_gate = [&](float* gate, Operand peephole, const float* cell) {
    const float* weights = c.input(peephole).as<float>();
    for (Dim i = 0; i < units && params.use_peephole != 0; ++i) gate[i] += cell[i] * weights[i];
    apply_sigmoid(c, gate, gate, units);
  };
  float* input_gate = load_gate(kGateI, 0, 0);
  float* forget_gate =
      load_gate(kGateF, params.forget_gate_second != 0 ? 1 : 2, params.forget_bias);
  float* candidate = load_gate(kCandidate, params.forget_gate_second != 0 ? 2 : 1, 0);
  float* output_gate = load_gate(kGateO, 3, 0);

  open_gate(input_gate, kPeepI, last_cell);
  open_gate(forget_gate, kPeepF, last_cell);
  apply_tanh(c, candidate, candidate, units);
  float* cell = result(kCell);
  const float limit = params.cell_clip > 0 ? params.cell_clip : max_value<float>();
  for (Dim i = 0; i < units; ++i) {
    const float sum = input_gate[i] * candidate[i] + forget_gate[i] * last_cell[i];
    cell[i] = maximum(minimum(sum, limit), -limit);
  }
  open_gate(output_gate, kPeepO, cell);
  float* squashed = result(kSquashedCell);
  float* hidden = result(kHidden);
  apply_tanh(c, cell, squashed, units);
  for (Dim i = 0; i < units; ++i) hidden[i] = output_gate[i] * squashed[i];
}

Status block_lstm(Context& c) {
  const auto params = c.params<BlockLstmParams>();
  const Shape& x = c.input(kX).shape;
  const Dim steps = c.input(kSteps).index(0);
  if (steps < 0 || steps > x[0]) return c.fail("cannot take {} steps of {}", {steps, x[0]});
  const Dim batch = x[1];
  const Dim units = c.output(0).shape[2];
  const Dim k_size = x[2] + units;
  float* joined = c.scratch<float>();
  float* gate_sums = joined + batch * k_size;

  const float* cell = c.input(kFirstCell).as<float>();
  const float* hidden = c.input(kFirstHidden).as<float>();
  for (Dim first = 0; first < steps * batch; first += batch) {
    for (Dim i = 0; i < batch; ++i) {
      const float* features = c.input(kX).as<float>() + (first + i) * x[2];
      for (Dim k = 0; k < x[2]; ++k) joined[i * k_size + k] = features[k];
      std::memcpy(joined + i * k_size + x[2], hidden + i * units, units * sizeof(float));
    }
    project(c, joined, batch, k_size, c.input(kWeights).as<float>(), 4 * units, gate_sums);
    for (Dim i = 0; i < batch; ++i) {
      finish_cell(c, params, gate_sums + i * 4 * units, cell + i * units, first + i);
    }
    cell = c.output(kCell).as<float>() + first * units;
    hidden = c.output(kHidden).as<float>() + first * units;
  }
  for (int i = 0; i < kResults; ++i) {
    std::memset(c.output(i).as<float>() + steps * batch * units, 0,
                (x[0] - steps) * batch * units * sizeof(float));
  }
  return Status::ok;
}

}  // namespace

Status block_lstm_shape(Context& c) {
  FORGE_TRY(require_single(c, c.input(kSteps), "the sequence length"));
  FORGE_TRY(c.require_rank(c.input(kX), 3, "the input"));
  FORGE_TRY(c.require_rank(c.input(kFirstCell), 2, "the cell state"));
  const Shape& x = c.input(kX).shape;
  const Dim units = c.input(kFirstCell).shape[1];
  const Dim k_size = dim_sum(x[2], units);
  const Dim gates = dim_product(units, 4);
  FORGE_TRY(require_shape(c, c.input(kFirstCell), {x[1], units}, "the cell state"));
  FORGE_TRY(require_shape(c, c.input(kFirstHidden), {x[1], units}, "the hidden state"));
  FORGE_TRY(require_shape(c, c.input(kWeights), packed_shape(k_size, gates), "the packed weights"));
  FORGE_TRY(require_shape(c, c.input(kBias), {gates}, "the bias"));
  for (int i = kPeepI; i <= kPeepO && c.params<BlockLstmParams>().use_peephole != 0; ++i) {
    FORGE_TRY(require_shape(c, c.input(i), {units}, "a peephole's weights"));
  }
  for (int i = 0; i < kResults; ++i) c.output(i).shape = {x[0], x[1], units};
  const Dim floats = dim_product(x[1], dim_sum(k_size, gates));
  if (is_known(floats)) c.reserve_scratch(dim_product(floats, sizeof(float)));
  return Status::ok;
}

FORGE_KERNEL(BlockLstm, (f32), block_lstm, kUsesLibm)

}  // namespace forge::rt
