// Recurrent cells and layers. Their states are variable tensors, which last from run to run.

#include <array>
#include <optional>
#include <span>

#include "graph/layers.h"
#include "graph/quantized/conversions.h"
#include "graph/quantized/hybrid_layers.h"
#include "graph/quantized/integer_layers.h"
#include "import/tflite/convert/operands.h"
#include "import/tflite/convert/recurrence.h"
#include "import/tflite/quantized/quantized_operands.h"
#include "runtime/params/reduction_params.h"

namespace forge::tflite {
namespace {

ValueId clipped(GraphBuilder& out, ValueId x, float limit) {
  if (!(limit > 0)) return x;
  return out.emit(Op::ClipByValue,
                  {x, out.scalar(DType::f32, -limit), out.scalar(DType::f32, limit)});
}

ValueId cell_activation(GraphBuilder& out, ValueId x, Activation activation) {
  switch (activation) {
    case Activation::none:
      return x;
    case Activation::relu:
      return out.emit(Op::Relu, {x});
    case Activation::relu_n1_to_1:
      return clipped(out, x, 1);
    case Activation::relu6:
      return out.emit(Op::Relu6, {x});
    case Activation::tanh:
      return out.emit(Op::Tanh, {x});
    case Activation::sign_bit: {
      const ValueId bits = out.emit_as(DType::i32, Op::Bitcast, {x});
      return out.cast(out.emit_as(DType::boolean, Op::Less, {bits, out.scalar(DType::i32, 0)}),
                      DType::f32);
    }
  }
  throw Error(Fault::model, "its activation is unknown");
}

// Of floats, or else quantized, which makes its products hybrid ones.
ValueId matrix(LiteOp& op, size_t input) {
  return op.input_tensor(input).is_quantized() ? hybrid_weights(op, input) : op.input(input);
}

ValueId as_floats(LiteOp& op, size_t input) {
  return op.input_tensor(input).is_quantized() ? emit_dequantize(op, hybrid_weights(op, input))
                                               : op.input(input);
}

// An op has at most one of these options.
bool quantizes_asymmetrically(const LiteOp& op) {
  return op.option(LstmOptions::kAsymmetricQuantizeInputs) ||
         op.option(UnidirectionalSequenceLstmOptions::kAsymmetricQuantizeInputs) ||
         op.option(BidirectionalSequenceLstmOptions::kAsymmetricQuantizeInputs) ||
         op.option(RnnOptions::kAsymmetricQuantizeInputs) ||
         op.option(SequenceRnnOptions::kAsymmetricQuantizeInputs) ||
         op.option(BidirectionalSequenceRnnOptions::kAsymmetricQuantizeInputs) ||
         op.option(SvdfOptions::kAsymmetricQuantizeInputs);
}

// Weights are [units, depth].
ValueId times(const LiteOp& op, GraphBuilder& out, ValueId x, ValueId weights) {
  if (is_float(out.dtype(weights))) return emit_matmul(out, x, weights, {.transposes_b = true});
  return emit_hybrid_matmul(out, emit_dynamic_quantize(out, x, 1, !quantizes_asymmetrically(op)),
                            emit_transposed_weights(out, weights, {1, 0}));
}

// A direction whose cell takes the products of its inputs and their weights.
struct WeightedDirection {
  Direction direction;
  std::vector<ValueId> weights;
};

// Hybrid products are made for all timesteps at once. The compiler does that for floats.
ValueId run_weighted(LiteOp& op, const WeightedDirection& layer, bool is_time_major) {
  const auto products = [&](GraphBuilder& out, std::vector<ValueId> inputs) {
    for (size_t i = 0; i < inputs.size(); ++i)
      inputs[i] = times(op, out, inputs[i], layer.weights[i]);
    return inputs;
  };
  Direction direction = layer.direction;
  if (is_float(op.dtype(layer.weights[0]))) {
    direction.cell = [&](GraphBuilder& out, const std::vector<ValueId>& items,
                         std::vector<ValueId>& states) {
      return layer.direction.cell(out, products(out, items), states);
    };
  } else {
    direction.inputs = products(op, direction.inputs);
  }
  return run_direction(op, direction, is_time_major);
}

std::vector<ValueId> split_columns(GraphBuilder& out, ValueId x, size_t parts) {
  return out.emit_node(Op::Split, DType::f32, {x, out.scalar(DType::i32, 1)},
                       std::vector(parts, DType::f32));
}

// An auxiliary input goes to both directions if it has weights. Otherwise it is the backward
// direction's own input.
void run_both_directions(LiteOp& op, std::array<WeightedDirection, 2> both, size_t auxiliary,
                         bool is_time_major, bool merges) {
  Direction& second = both[1].direction;
  second.is_backward = true;
  if (op.has_input(auxiliary) && second.inputs.size() == 1) second.inputs = {op.input(auxiliary)};
  const ValueId forward = run_weighted(op, both[0], is_time_major);
  const ValueId backward = run_weighted(op, both[1], is_time_major);
  if (merges)
    return op.set_output(op.emit(Op::Concat, {forward, backward, op.scalar(DType::i32, -1)}));
  op.set_outputs({forward, backward});
}

// From `first` on, the inputs are the weights, the recurrent weights, the bias and the state.
WeightedDirection rnn_direction(LiteOp& op, size_t first, Activation activation,
                                std::optional<size_t> auxiliary_weights = {}) {
  constexpr size_t kAuxiliaryInput = 9;
  Direction direction{{op.input(0)}, {first + 3}, {}};
  std::vector<ValueId> weights = {matrix(op, first)};
  if (auxiliary_weights && op.has_input(*auxiliary_weights)) {
    direction.inputs.push_back(op.input(kAuxiliaryInput));
    weights.push_back(matrix(op, *auxiliary_weights));
  }
  const ValueId recurrent_weights = matrix(op, first + 1);
  direction.cell = [=, &op](GraphBuilder& out, const std::vector<ValueId>& products,
                            std::vector<ValueId>& states) {
    ValueId sum = out.emit(Op::Add, {products[0], op.input(first + 2)});
    if (products.size() > 1) sum = out.emit(Op::Add, {sum, products[1]});
    sum = out.emit(Op::Add, {sum, times(op, out, states[0], recurrent_weights)});
    return states[0] = cell_activation(out, sum, activation);
  };
  return {direction, weights};
}

void rnn(LiteOp& op) {
  op.set_output(run_weighted(op, rnn_direction(op, 1, op.option(RnnOptions::kActivation)), true));
}

void sequence_rnn(LiteOp& op) {
  const WeightedDirection direction =
      rnn_direction(op, 1, op.option(SequenceRnnOptions::kActivation));
  op.set_output(run_weighted(op, direction, op.option(SequenceRnnOptions::kTimeMajor)));
}

void bidirectional_rnn(LiteOp& op) {
  using Options = BidirectionalSequenceRnnOptions;
  const Activation activation = op.option(Options::kActivation);
  run_both_directions(op,
                      {rnn_direction(op, 1, activation, 10), rnn_direction(op, 5, activation, 11)},
                      9, op.option(Options::kTimeMajor), op.option(Options::kMergeOutputs));
}

// The gates are in the order input, forget, cell, output. Without the first, it is 1 - forget.
class LstmCell {
 public:
  // The places of inputs. Each is that of the input gate's, which the other gates' follow.
  struct Inputs {
    size_t weights;  // then 4 recurrent weights, 3 peepholes, 4 biases, the projection and its bias
    std::optional<size_t> auxiliary_weights;
    std::optional<size_t> norm_scales;
  };
  struct Settings {
    Activation activation;
    float cell_clip;
    float projection_clip;
    bool is_diagonal = false;  // the recurrent weights are vectors
  };

  // The gates' weights are stacked, for one product in place of four.
  LstmCell(LiteOp& op, const Inputs& inputs, const Settings& settings)
      : op_(&op),
        inputs_(inputs),
        settings_(settings),
        first_gate_(op.has_input(inputs.weights) ? kInput : kForget),
        weights_{stacked(inputs.weights)},
        recurrent_weights_(stacked(inputs.weights + 4)),
        bias_(stacked(inputs.weights + 11)) {
    if (inputs.auxiliary_weights) weights_.push_back(stacked(*inputs.auxiliary_weights));
    if (op.has_input(inputs.weights + 15)) projection_ = matrix(op, inputs.weights + 15);
    for (const Gate gate : {kInput, kForget, kOutput}) {
      const size_t peephole = inputs.weights + 8 + (gate == kOutput ? 2 : gate);
      if (op.has_input(peephole)) peepholes_[gate] = as_floats(op, peephole);
    }
  }

  // For each input.
  const std::vector<ValueId>& weights() const { return weights_; }

  ValueId operator()(GraphBuilder& out, const std::vector<ValueId>& products,
                     std::vector<ValueId>& states) const {
    const std::vector<ValueId> sums = gate_sums(out, products, states[0]);
    const auto gate = [&](Gate which, ValueId cell) {
      return finished_gate(out, which, sums[which - first_gate_], cell);
    };
    const ValueId forget = out.emit(Op::Sigmoid, {gate(kForget, states[1])});
    const ValueId admit = first_gate_ == kInput
                              ? out.emit(Op::Sigmoid, {gate(kInput, states[1])})
                              : out.emit(Op::Sub, {out.scalar(DType::f32, 1), forget});
    const ValueId update = cell_activation(out, gate(kCell, states[1]), settings_.activation);
    const ValueId kept = out.emit(Op::Mul, {forget, states[1]});
    const ValueId cell = clipped(out, out.emit(Op::Add, {kept, out.emit(Op::Mul, {admit, update})}),
                                 settings_.cell_clip);

    const ValueId shown = out.emit(Op::Sigmoid, {gate(kOutput, cell)});
    ValueId output = out.emit(Op::Mul, {shown, cell_activation(out, cell, settings_.activation)});
    if (projection_) {
      output = times(*op_, out, output, *projection_);
      if (const auto bias = op_->optional_input(inputs_.weights + 16))
        output = out.emit(Op::Add, {output, *bias});
      output = clipped(out, output, settings_.projection_clip);
    }
    states = {output, cell};
    return output;
  }

 private:
  enum Gate : uint8_t { kInput, kForget, kCell, kOutput };

  ValueId stacked(size_t first) const {
    std::vector<ValueId> parts;
    for (size_t gate = first_gate_; gate <= kOutput; ++gate)
      parts.push_back(matrix(*op_, first + gate));
    if (!is_float(op_->dtype(parts[0]))) return emit_stacked_weights(*op_, parts);
    parts.push_back(op_->scalar(DType::i32, 0));
    return op_->emit(Op::Concat, parts);
  }

  std::vector<ValueId> gate_sums(GraphBuilder& out, const std::vector<ValueId>& products,
                                 ValueId output) const {
    const int gates = 4 - first_gate_;
    ValueId sum = products[0];
    if (!inputs_.norm_scales) sum = out.emit(Op::Add, {sum, bias_});
    if (products.size() > 1) sum = out.emit(Op::Add, {sum, products[1]});
    const ValueId recurrent =
        settings_.is_diagonal
            ? out.emit(Op::Mul,
                       {out.emit(Op::Tile, {output, out.ints({1, gates})}), recurrent_weights_})
            : times(*op_, out, output, recurrent_weights_);
    return split_columns(out, out.emit(Op::Add, {sum, recurrent}), gates);
  }

  // Up to its activation.
  ValueId finished_gate(GraphBuilder& out, Gate gate, ValueId sum, ValueId cell) const {
    if (peepholes_[gate])
      sum = out.emit(Op::Add, {sum, out.emit(Op::Mul, {cell, *peepholes_[gate]})});
    if (!inputs_.norm_scales) return sum;
    const auto mean = [&](ValueId x) {
      return out.emit(Op::Mean, {x, out.ints({1})}, rt::ReduceParams{1});
    };
    const ValueId centered = out.emit(Op::Sub, {sum, mean(sum)});
    const ValueId variance = mean(out.emit(Op::Mul, {centered, centered}));
    const ValueId factor =
        out.emit(Op::Rsqrt, {out.emit(Op::Add, {variance, out.scalar(DType::f32, 1e-8)})});
    const ValueId scaled = out.emit(
        Op::Mul, {out.emit(Op::Mul, {centered, factor}), op_->input(*inputs_.norm_scales + gate)});
    return out.emit(Op::Add, {scaled, op_->input(inputs_.weights + 11 + gate)});
  }

  LiteOp* op_;
  Inputs inputs_;
  Settings settings_;
  Gate first_gate_;
  std::vector<ValueId> weights_;
  ValueId recurrent_weights_;
  ValueId bias_;
  std::optional<ValueId> projection_;
  std::array<std::optional<ValueId>, 4> peepholes_;
};

template <typename Options>
LstmCell::Settings lstm_settings(const LiteOp& op) {
  return {op.option(Options::kActivation), op.option(Options::kCellClip),
          op.option(Options::kProjClip)};
}

// The place of the input gate's, if the forget gate has one.
std::optional<size_t> if_gates_have(const LiteOp& op, size_t first) {
  return op.has_input(first + 1) ? std::optional(first) : std::nullopt;
}

void run_lstm(LiteOp& op, const LstmCell::Settings& settings, bool is_time_major) {
  const LstmCell cell(op, {1, {}, if_gates_have(op, 20)}, settings);
  op.set_output(run_weighted(op, {{{op.input(0)}, {18, 19}, cell}, cell.weights()}, is_time_major));
}

// Its inputs are x, the output so far, the weights, the bias and the cell. Its gates are in the
// order input, cell, forget, output, and its last two outputs are scratch.
void basic_lstm(LiteOp& op) {
  const ValueId joined = op.emit(Op::Concat, {op.input(0), op.input(1), op.scalar(DType::i32, 1)});
  const ValueId sums = op.emit(Op::Add, {times(op, op, joined, op.input(2)), op.input(3)});
  const std::vector<ValueId> gates = split_columns(op, sums, 4);
  const auto gated = [&](size_t gate, ValueId x) {
    return op.emit(Op::Mul, {op.emit(Op::Sigmoid, {gates[gate]}), x});
  };
  const ValueId admitted = gated(0, op.emit(Op::Tanh, {gates[1]}));
  const ValueId cell = op.emit(Op::Add, {admitted, gated(2, op.input(4))});
  const ValueId output = gated(3, op.emit(Op::Tanh, {cell}));
  if (op.input_tensor(1).is_variable) op.assign(1, output);
  if (op.input_tensor(4).is_variable) op.assign(4, cell);
  op.set_outputs({output, cell, joined, sums});
}

void lstm(LiteOp& op) {
  if (op.option(LstmOptions::kKernelType) != 0) return basic_lstm(op);
  run_lstm(op, lstm_settings<LstmOptions>(op), true);
}

void sequence_lstm(LiteOp& op) {
  using Options = UnidirectionalSequenceLstmOptions;
  LstmCell::Settings settings = lstm_settings<Options>(op);
  settings.is_diagonal = op.input_rank(6) == 1;
  run_lstm(op, settings, op.option(Options::kTimeMajor));
}

void bidirectional_lstm(LiteOp& op) {
  using Options = BidirectionalSequenceLstmOptions;
  constexpr size_t kAuxiliaryInput = 39;
  const auto direction = [&](size_t weights, size_t state, size_t auxiliary_weights) {
    const LstmCell::Inputs inputs{weights, if_gates_have(op, auxiliary_weights), {}};
    const LstmCell cell(op, inputs, lstm_settings<Options>(op));
    Direction one{{op.input(0)}, {state, state + 1}, cell};
    if (inputs.auxiliary_weights) one.inputs.push_back(op.input(kAuxiliaryInput));
    return WeightedDirection{one, cell.weights()};
  };
  run_both_directions(op, {direction(1, 35, 40), direction(18, 37, 44)}, kAuxiliaryInput,
                      op.option(Options::kTimeMajor), op.option(Options::kMergeOutputs));
}

// Its inputs are x, the filters over features and over time, the bias, and each filter's last
// outputs. A unit is the sum of `rank` filters.
void svdf(LiteOp& op) {
  const ValueId features = times(op, op, op.input(0), matrix(op, 1));
  const ValueId sum = filter_over_time(op, features, as_floats(op, 2));
  op.set_output(cell_activation(op, sum, op.option(SvdfOptions::kActivation)));
}

constexpr Converter kRecurrentConverters[] = {
    {"BIDIRECTIONAL_SEQUENCE_LSTM", bidirectional_lstm},
    {"BIDIRECTIONAL_SEQUENCE_RNN", bidirectional_rnn},
    {"LSTM", lstm},
    {"RNN", rnn},
    {"SVDF", svdf},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", sequence_lstm},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", sequence_rnn},
};

}  // namespace

std::span<const Converter> recurrent_ops() {
  return kRecurrentConverters;
}

}  // namespace forge::tflite
