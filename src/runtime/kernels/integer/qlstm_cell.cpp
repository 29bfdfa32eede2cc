// One timestep of an integer LSTM, after its matrix products. The gates are Q3.12 before their
// activations, and Q0.15 after them.
#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/integer/fixed_point_math.h"
#include "runtime/params/integer_layer_params.h"

namespace forge::rt {
namespace {

constexpr int kGateIntegerBits = 3;

class QLstmStep {
 public:
  explicit QLstmStep(Context& c)
      : c_(c),
        params_(c.params<QLstmParams>()),
        batch_(c.input(2).shape[0]),
        cells_(c.input(2).shape[1]),
        gates_(c.input(3).shape[0]) {}

  void run() {
    const i16* old_cell = c_.input(2).as<i16>();
    i16* cell = c_.output(1).as<i16>();
    const i16* forget = activate(kForget, old_cell);
    const i16* candidate = activate(kCell, nullptr);
    const i16* input = gates_ > kInput ? activate(kInput, old_cell) : nullptr;
    const int32_t clip = params_.cell_clip;
    for (Dim i = 0; i < batch_ * cells_; ++i) {
      const int32_t admitted = input != nullptr ? input[i] : Fixed16::kOne - forget[i];
      const i16 kept = Fixed16::wrap(rounding_shift_right(forget[i] * old_cell[i], 15));
      const i16 added = Fixed16::wrap(
          rounding_shift_right(admitted * candidate[i], 15 + params_.cell_integer_bits));
      cell[i] = Fixed16::saturate(kept + added);
      if (clip > 0) cell[i] = static_cast<i16>(clamp_integer(cell[i], -clip, clip));
    }

    const i16* output = activate(kOutput, cell);
    const Requantization to_hidden{Rounding::twice, params_.hidden_zero_point, INT8_MIN, INT8_MAX};
    for (Dim i = 0; i < batch_ * cells_; ++i) {
      const int32_t product = output[i] * Fixed16::tanh(cell[i], params_.cell_integer_bits);
      c_.output(0).as<i8>()[i] =
          to_output<i8>(multiply_rounding_twice(product, params_.hidden), to_hidden);
    }
  }

 private:
  enum Gate { kForget, kCell, kOutput, kInput };

  // Gives [batch, cells] in scratch memory. `cell` is what the gate's peephole sees, if it has one.
  const i16* activate(Gate gate, const i16* cell) {
    i16* values = c_.scratch<i16>() + gate * batch_ * cells_;
    for (Dim row = 0; row < batch_; ++row) add_sums(gate, row, values + row * cells_);
    if (cell != nullptr) add_peephole(gate, cell, values);
    for (Dim row = 0; row < batch_ && params_.has_layer_norm != 0; ++row) {
      normalize(gate, values + row * cells_);
    }
    const auto function = gate == kCell ? Fixed16::tanh : Fixed16::sigmoid;
    for (Dim i = 0; i < batch_ * cells_; ++i) values[i] = function(values[i], kGateIntegerBits);
    return values;
  }

  void add_sums(Gate gate, Dim row, i16* values) const {
    const QLstmParams::Gate& scales = params_.gates[gate];
    const i32* inputs = c_.input(0).as<i32>() + (row * gates_ + gate) * cells_;
    const i32* recurrent = c_.input(1).as<i32>() + (row * gates_ + gate) * cells_;
    const i32* biases = c_.input(3).as<i32>() + gate * cells_;
    for (Dim i = 0; i < cells_; ++i) {
      const int32_t sum = params_.has_layer_norm != 0 ? inputs[i] : add(inputs[i], biases[i]);
      const int64_t first = Fixed16::saturate(multiply_rounding_twice(sum, scales.input));
      values[i] =
          Fixed16::saturate(first + multiply_rounding_twice(recurrent[i], scales.recurrent));
    }
  }

  void add_peephole(Gate gate, const i16* cell, i16* values) const {
    const i16* weights = c_.input(4).as<i16>() + gate * cells_;
    for (Dim row = 0; row < batch_; ++row) {
      for (Dim i = 0; i < params_.peephole_width; ++i, ++values, ++cell) {
        const int64_t term =
            multiply_rounding_twice(weights[i] * *cell, params_.gates[gate].peephole);
        *values = Fixed16::saturate(*values + term);
      }
    }
  }

  // The mean and the normalized values have 10 more fractional bits than the input.
  void normalize(Gate gate, i16* values) const {
    const QLstmParams::Gate& scales = params_.gates[gate];
    const i32* biases = c_.input(3).as<i32>() + gate * cells_;
    const i16* weights = c_.input(5).as<i16>() + gate * cells_;
    int64_t sum = 0;
    int64_t squares = 0;
    for (Dim i = 0; i < cells_; ++i) {
      sum += values[i];
      squares += values[i] * values[i];
    }
    const int64_t mean = sum * 1024 / cells_;
    const int32_t variance =
        wrap_to_int32((squares * ((1 << 20) / cells_) - mean * mean) / (1 << 20));
    const Multiplier inverse = fixed_inverse_sqrt(variance < 1 ? scales.zero_variance : variance);
    const Multiplier to_gate{scales.norm.significand, add(scales.norm.exponent, 12)};
    for (Dim i = 0; i < cells_; ++i) {
      const int64_t normal =
          multiply_rounding_twice(wrap_to_int32(values[i] * 1024 - mean), inverse);
      const int32_t weighted = wrap_to_int32(normal * weights[i] + biases[i]);
      values[i] =
          Fixed16::saturate(multiply_rounding_twice(rounding_shift_right(weighted, 10), to_gate));
    }
  }

  Context& c_;
  QLstmParams params_;
  Dim batch_;
  Dim cells_;
  Dim gates_;
};

Status qlstm_cell(Context& c) {
  QLstmStep(c).run();
  return Status::ok;
}

// QBasicLstmCell(gates, cell) has its gates in the order input, cell, forget, output. The cell is
// Q4.11, and the hidden values are Q0.7.
Status qbasic_lstm_cell(Context& c) {
  using F = Fixed16;
  const Dim cells = c.input(1).shape[1];
  for (Dim at = 0; at < c.input(1).count(); ++at) {
    const i16* gates = c.input(0).as<i16>() + at / cells * 4 * cells + at % cells;
    const auto gate = [&](int i) { return F::sigmoid(gates[i * cells], kGateIntegerBits); };
    const i16 added = F::multiply(gate(0), F::tanh(gates[cells], kGateIntegerBits));
    const i16 kept = F::multiply(gate(2), c.input(1).as<i16>()[at]);
    const i16 cell = F::saturate(F::shift(added, -4) + kept);
    const i16 hidden = F::multiply(gate(3), F::tanh(F::shift(cell, 1), kGateIntegerBits));
    c.output(0).as<i8>()[at] = static_cast<i8>(minimum<i16>(F::shift(hidden, -8), INT8_MAX));
    c.output(1).as<i16>()[at] = cell;
  }
  return Status::ok;
}

// Checks the cell and the inputs before it, which have a column for each cell of each gate.
Status set_lstm_cell_shapes(Context& c, int cell_input, Dim gates) {
  FORGE_TRY(c.require_rank(c.input(cell_input), 2, "the cell state"));
  const Shape& cell = c.input(cell_input).shape;
  for (int i = 0; i < cell_input; ++i) {
    FORGE_TRY(require_shape(c, c.input(i), {cell[0], dim_product(gates, cell[1])}, "the gates"));
  }
  c.output(0).shape = cell;
  c.output(1).shape = cell;
  return Status::ok;
}

}  // namespace

Status qlstm_cell_shape(Context& c) {
  const auto params = c.params<QLstmParams>();
  FORGE_TRY(c.require_rank(c.input(3), 2, "the biases"));
  const Dim gates = c.input(3).shape[0];
  if (gates != 3 && gates != 4) return c.malformed();
  FORGE_TRY(set_lstm_cell_shapes(c, 2, gates));
  const Dim cells = c.input(2).shape[1];
  for (const int i : {3, 4, 5}) {
    FORGE_TRY(require_shape(c, c.input(i), {gates, cells}, "the gates' weights"));
  }
  if (params.cell_integer_bits < 0 || params.cell_integer_bits > 6 ||
      (is_known(cells) && params.peephole_width > cells)) {
    return c.malformed();
  }
  c.reserve_scratch(dim_product(c.input(2).count(), gates * sizeof(i16)));
  return Status::ok;
}

Status qbasic_lstm_cell_shape(Context& c) {
  return set_lstm_cell_shapes(c, 1, 4);
}

FORGE_KERNEL(QLstmCell, (i16), qlstm_cell)
FORGE_KERNEL(QBasicLstmCell, (i16), qbasic_lstm_cell)

}  // namespace forge::rt
