#include "import/tflite/convert/recurrence.h"

#include "import/tflite/convert/operands.h"

namespace forge::tflite {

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

ValueId filter_over_time(LiteOp& op, ValueId features, ValueId time_filters) {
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
  const ValueId newest = op.emit(Op::ExpandDims, {features, last_axis});
  const ValueId history = op.emit(Op::Concat, {older, newest, last_axis});
  op.assign(4, op.reshape(history, {-1, filters * memory}));

  const ValueId terms =
      op.reshape(op.emit(Op::Mul, {op.cast(history, op.dtype(time_filters)), time_filters}),
                 {-1, filters / rank, rank * memory});
  const ValueId sum = op.emit(Op::Sum, {terms, last_axis});
  return op.has_input(3) ? op.emit(Op::Add, {sum, op.input(3)}) : sum;
}

}  // namespace forge::tflite
