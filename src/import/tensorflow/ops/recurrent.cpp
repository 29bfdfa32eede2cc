// Fused recurrent cells and layers. Their kernels compute in float32.

#include "import/tensorflow/convert/tf_op.h"
#include "runtime/params/recurrent_params.h"

namespace forge::tensorflow {
namespace {

ValueId as_float32(TfOp& op, size_t input) {
  if (!is_float(op.type())) op.refuse("its inputs must be floats");
  return op.cast(op.input(input), DType::f32);
}

// `first` is the place of the input sequence, which the states, weights and bias follow.
std::vector<ValueId> emit_lstm(TfOp& op, ValueId steps, ValueId sequence, size_t first) {
  const bool is_v2 = op.node().op == "BlockLSTMV2";
  const rt::BlockLstmParams params{op.real("forget_bias", is_v2 ? 0.F : 1.F),
                                   op.real("cell_clip", is_v2 ? 0.F : 3.F),
                                   op.flag("use_peephole", false), is_v2};
  std::vector<ValueId> inputs{steps, sequence};
  for (size_t i = first + 1; i < op.inputs().size(); ++i) inputs.push_back(as_float32(op, i));
  inputs[4] = op.emit(Op::PackPanels, {inputs[4]});
  auto results =
      op.emit_node(Op::BlockLstm, DType::f32, inputs, std::vector(7, DType::f32), params);
  for (ValueId& result : results) result = op.cast(result, op.type());
  return results;
}

void block_lstm(TfOp& op) {
  op.set_outputs(emit_lstm(op, op.input(0), as_float32(op, 1), 1));
}

void lstm_cell(TfOp& op) {
  const ValueId sequence = op.emit(Op::ExpandDims, {as_float32(op, 0), op.scalar(DType::i32, 0)});
  std::vector<ValueId> results = emit_lstm(op, op.scalar(DType::i32, 1), sequence, 0);
  for (ValueId& result : results) result = op.emit(Op::Squeeze, {result, op.ints({0})});
  op.set_outputs(results);
}

void gru_cell(TfOp& op) {
  const ValueId columns = op.scalar(DType::i32, 1);
  const auto layer = [&](ValueId state, ValueId weights, ValueId bias) {
    const ValueId joined = op.emit(Op::Concat, {op.input(0), state, columns});
    return op.emit(Op::Add, {op.emit(Op::MatMul, {joined, weights}), bias});
  };
  const ValueId state = op.input(1);
  const ValueId gates = op.emit(Op::Sigmoid, {layer(state, op.input(2), op.input(4))});
  const auto halves = op.emit_node(Op::Split, op.type(), {gates, columns}, {op.type(), op.type()});
  const ValueId reset_state = op.emit(Op::Mul, {state, halves[0]});
  const ValueId candidate = op.emit(Op::Tanh, {layer(reset_state, op.input(3), op.input(5))});
  const ValueId kept = op.emit(Op::Mul, {halves[1], op.emit(Op::Sub, {state, candidate})});
  op.set_outputs({halves[0], halves[1], candidate, op.emit(Op::Add, {kept, candidate})});
}

ValueId size_along(TfOp& op, ValueId x, int axis) {
  const ValueId shape = op.emit_as(DType::i32, Op::Shape, {x});
  return op.emit(Op::Gather, {shape, op.scalar(DType::i32, axis), op.scalar(DType::i32, 0)});
}

void cudnn_rnn(TfOp& op) {
  using Cell = rt::CudnnRnnParams::Cell;
  const rt::CudnnRnnParams params{
      static_cast<Cell>(op.choice("rnn_mode", {"lstm", "gru", "rnn_relu", "rnn_tanh"})),
      op.choice("direction", {"unidirectional", "bidirectional"}), op.flag("time_major", true)};
  if (op.text("input_mode", "linear_input") == "skip_input" || op.integer("num_proj", 0) != 0) {
    op.refuse("cuDNN does not document where its parameters lie with skip_input or num_proj",
              "export the model on a machine without a GPU");
  }
  if (op.real("dropout", 0.F) != 0 && op.flag("is_training", true)) {
    op.warn("dropout between its layers is left out; export the model for inference");
  }
  const ValueId x = as_float32(op, 0);
  const ValueId hidden = as_float32(op, 1);
  const ValueId packed =
      op.emit(Op::PackCudnnRnn,
              {as_float32(op, 3), size_along(op, hidden, params.time_major != 0 ? 0 : 1),
               size_along(op, x, 2), size_along(op, hidden, 2)},
              params);
  const bool has_cell = params.cell == Cell::lstm;
  std::vector<ValueId> inputs{x, hidden, has_cell ? as_float32(op, 2) : hidden, packed};
  if (op.inputs().size() == 5) inputs.push_back(op.input(4));
  const auto results =
      op.emit_node(Op::CudnnRnn, DType::f32, inputs, std::vector(3, DType::f32), params);

  // The last two outputs serve only the gradient.
  std::vector<ValueId> outputs{op.cast(results[0], op.type()), op.cast(results[1], op.type()),
                               has_cell ? op.cast(results[2], op.type()) : op.scalar(op.type(), 0),
                               op.constant(Array(op.type(), Shape{0}, ""))};
  if (op.node().op != "CudnnRNN") outputs.push_back(op.constant(Array(DType::i8, Shape{0}, "")));
  op.set_outputs(outputs);
}

constexpr Converter kRecurrentConverters[] = {
    {"BlockLSTM", "index, T, T, T, T, T, T, T, T", block_lstm},
    {"BlockLSTMV2", "index, T, T, T, T, T, T, T, T", block_lstm},
    {"CudnnRNN", "T, T, T, T", cudnn_rnn},
    {"CudnnRNNV2", "T, T, T, T", cudnn_rnn},
    {"CudnnRNNV3", "T, T, T, T, index", cudnn_rnn},
    {"GRUBlockCell", "T, T, T, T, T, T", gru_cell},
    {"LSTMBlockCell", "T, T, T, T, T, T, T, T", lstm_cell},
};

}  // namespace

std::span<const Converter> recurrent_ops() {
  return kRecurrentConverters;
}

}  // namespace forge::tensorflow
