// Recurrent cells and layers. Their states are variable tensors, which last from run to run.

#include <array>
#include <optional>
#include <span>

#include "graph/layers.h"
#include "graph/scan.h"
#include "import/tflite/convert/operands.h"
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

// Weights are [units, depth].
ValueId times(GraphBuilder& out, ValueId x, ValueId weights) {
  return emit_matmul(out, x, weights, {.transposes_b = true});
}

std::vector<ValueId> split_columns(GraphBuilder& out, ValueId x, size_t parts) {
  return out.emit_node(Op::Split, DType::f32, {x, out.scalar(DType::i32, 1)},
                       std::vector(parts, DType::f32));
}

// One direction of a layer. The cell is a ScanStep whose first state is its output.
struct Direction {
  std::vector<ValueId> inputs;
  std::vector<size_t> state_inputs;
  ScanStep cell;
  bool is_backward = false;
};

ValueId run_direction(LiteOp& op, const Direction& direction, bool is_time_major) {
  const bool is_one_step = op.input_rank(0) == 2;
  const auto time_first = [&](ValueId x) { return is_time_major ? x : op.transpose(x, {1, 0, 2}); };
  const auto in_order = [&](ValueId x) {
    return direction.is_backward ? op.emit(Op::Reverse, {x, op.ints({0})}) : x;
  };
  const int batch_axis = is_time_major && !is_one_step ? 1 : 0;
  const ValueId batch = sizes_along(op, op.input(0), batch_axis, batch_axis + 1);

  std::vector<ValueId> states;
  for (const size_t input : direction.state_inputs) {
    // A file may store a state flat.
    const bool is_matrix = op.input_rank(input) == 2;
    states.push_back(is_matrix
                         ? op.input(input)
                         : op.emit(Op::Reshape, {op.input(input),
                                                 op.emit(Op::Concat, {batch, op.ints({-1}),
                                                                      op.scalar(DType::i32, 0)})}));
  }
  ValueId output = 0;
  if (is_one_step) {
    output = direction.cell(op, direction.inputs, states);
  } else {
    std::vector<ValueId> sequences;
    for (const ValueId input : direction.inputs) sequences.push_back(in_order(time_first(input)));
    output = time_first(in_order(emit_scan(op, sequences, states, direction.cell)));
  }
  for (size_t i = 0; i < states.size(); ++i) op.assign(direction.state_inputs[i], states[i]);
  return output;
}

// An auxiliary input goes to both directions if it has weights. Otherwise it is the backward
// direction's own input.
void run_both_directions(LiteOp& op, std::array<Direction, 2> both, size_t auxiliary,
                         bool is_time_major, bool merges) {
  both[1].is_backward = true;
  if (op.has_input(auxiliary) && both[1].inputs.size() == 1) both[1].inputs = {op.input(auxiliary)};
  const ValueId forward = run_direction(op, both[0], is_time_major);
  const ValueId backward = run_direction(op, both[1], is_time_major);
  if (merges)
    return op.set_output(op.emit(Op::Concat, {forward, backward, op.scalar(DType::i32, -1)}));
  op.set_outputs({forward, backward});
}

// From `first` on, the inputs are the weights, the recurrent weights, the bias and the state.
Direction rnn_direction(LiteOp& op, size_t first, Activation activation,
                        std::optional<ValueId> auxiliary_weights = {}) {
  constexpr size_t kAuxiliaryInput = 9;
  Direction direction{{op.input(0)}, {first + 3}, {}};
  if (auxiliary_weights) direction.inputs.push_back(op.input(kAuxiliaryInput));
  direction.cell = [=, &op](GraphBuilder& out, const std::vector<ValueId>& items,
                            std::vector<ValueId>& states) {
    ValueId sum = out.emit(Op::Add, {times(out, items[0], op.input(first)), op.input(first + 2)});
    if (auxiliary_weights) sum = out.emit(Op::Add, {sum, times(out, items[1], *auxiliary_weights)});
    sum = out.emit(Op::Add, {sum, times(out, states[0], op.input(first + 1))});
    return states[0] = cell_activation(out, sum, activation);
  };
  return direction;
}

void rnn(LiteOp& op) {
  op.set_output(run_direction(op, rnn_direction(op, 1, op.option(RnnOptions::kActivation)), true));
}

void sequence_rnn(LiteOp& op) {
  const Direction direction = rnn_direction(op, 1, op.option(SequenceRnnOptions::kActivation));
  op.set_output(run_direction(op, direction, op.option(SequenceRnnOptions::kTimeMajor)));
}

void bidirectional_rnn(LiteOp& op) {
  using Options = BidirectionalSequenceRnnOptions;
  const Activation activation = op.option(Options::kActivation);
  run_both_directions(op,
                      {rnn_direction(op, 1, activation, op.optional_input(10)),
                       rnn_direction(op, 5, activation, op.optional_input(11))},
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
  }

  ValueId operator()(GraphBuilder& out, const std::vector<ValueId>& items,
                     std::vector<ValueId>& states) const {
    const std::vector<ValueId> sums = gate_sums(out, items, states[0]);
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
    if (const std::optional<ValueId> projection = op_->optional_input(inputs_.weights + 15)) {
      output = times(out, output, *projection);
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
      parts.push_back(op_->input(first + gate));
    parts.push_back(op_->scalar(DType::i32, 0));
    return op_->emit(Op::Concat, parts);
  }

  std::vector<ValueId> gate_sums(GraphBuilder& out, const std::vector<ValueId>& items,
                                 ValueId output) const {
    const int gates = 4 - first_gate_;
    ValueId sum = times(out, items[0], weights_[0]);
    if (!inputs_.norm_scales) sum = out.emit(Op::Add, {sum, bias_});
    if (weights_.size() > 1) sum = out.emit(Op::Add, {sum, times(out, items[1], weights_[1])});
    const ValueId recurrent =
        settings_.is_diagonal
            ? out.emit(Op::Mul,
                       {out.emit(Op::Tile, {output, out.ints({1, gates})}), recurrent_weights_})
            : times(out, output, recurrent_weights_);
    return split_columns(out, out.emit(Op::Add, {sum, recurrent}), gates);
  }

  // Up to its activation.
  ValueId finished_gate(GraphBuilder& out, Gate gate, ValueId sum, ValueId cell) const {
    const size_t peephole = inputs_.weights + 8 + (gate == kOutput ? 2 : gate);
    if (gate != kCell && op_->has_input(peephole)) {
      sum = out.emit(Op::Add, {sum, out.emit(Op::Mul, {cell, op_->input(peephole)})});
    }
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
  std::vector<ValueId> weights_;  // for each input
  ValueId recurrent_weights_;
  ValueId bias_;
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
  op.set_output(run_direction(op, {{op.input(0)}, {18, 19}, cell}, is_time_major));
}

// Its inputs are x, the output so far, the weights, the bias and the cell. Its gates are in the
// order input, cell, forget, output, and its last two outputs are scratch.
void basic_lstm(LiteOp& op) {
  const ValueId joined = op.emit(Op::Concat, {op.input(0), op.input(1), op.scalar(DType::i32, 1)});
  const ValueId sums = op.emit(Op::Add, {times(op, joined, op.input(2)), op.input(3)});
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
    Direction one{
        {op.input(0)}, {state, state + 1}, LstmCell(op, inputs, lstm_settings<Options>(op))};
    if (inputs.auxiliary_weights) one.inputs.push_back(op.input(kAuxiliaryInput));
    return one;
  };
  run_both_directions(op, {direction(1, 35, 40), direction(18, 37, 44)}, kAuxiliaryInput,
                      op.option(Options::kTimeMajor), op.option(Options::kMergeOutputs));
}

// Its inputs are x, the filters over features and over time, the bias, and each filter's last
// outputs. A unit is the sum of `rank` filters.
void svdf(LiteOp& op) {
  const Shape time_weights = op.input_shape(2, 2);
  const int32_t rank = op.option(SvdfOptions::kRank);
  if (!time_weights.is_known() || time_weights.count() == 0 || rank < 1 ||
      time_weights[0] % rank != 0) {
    op.refuse("its filters must be a fixed multiple of its rank");
  }
  const Dim filters = time_weights[0];
  const Dim memory = time_weights[1];
  const ValueId last_axis = op.scalar(DType::i32, 2);
  const ValueId older = op.emit(Op::Slice, {op.reshape(op.input(4), {-1, filters, memory}),
                                            op.ints({0, 0, 1}), op.ints({-1, -1, -1})});
  const ValueId newest = op.emit(Op::ExpandDims, {times(op, op.input(0), op.input(1)), last_axis});
  const ValueId history = op.emit(Op::Concat, {older, newest, last_axis});
  op.assign(4, op.reshape(history, {-1, filters * memory}));

  const ValueId terms =
      op.reshape(op.emit(Op::Mul, {history, op.input(2)}), {-1, filters / rank, rank * memory});
  ValueId sum = op.emit(Op::Sum, {terms, last_axis});
  if (op.has_input(3)) sum = op.emit(Op::Add, {sum, op.input(3)});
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
