// Recurrent ops on quantized inputs. On floats, ops/recurrent.cpp takes quantized weights itself.

#include <algorithm>

#include "graph/quantized/conversions.h"
#include "graph/quantized/integer_layers.h"
#include "graph/quantized/integer_lstm.h"
#include "import/tflite/convert/converters.h"
#include "import/tflite/convert/recurrence.h"
#include "import/tflite/quantized/families.h"
#include "import/tflite/quantized/quantized_operands.h"

namespace forge::tflite {
namespace {

template <void (*kImportIntegers)(LiteOp&)>
void hybrid_or(LiteOp& op) {
  is_float(op.type()) ? find_converter(op.name())->import(op) : kImportIntegers(op);
}

void refuse_integers(LiteOp& op) {
  op.refuse("its input is quantized, which LiteRT does not run either");
}

QuantizedType intermediate_type(const LiteOp& op, size_t i, DType dtype) {
  return quantized_type(dtype, op.intermediate(i).quantization);
}

// The file has its gates in the order input, forget, cell, output.
IntegerLstm::Gate lstm_gate(LiteOp& op, size_t place) {
  IntegerLstm::Gate gate{op.input(1 + place), op.input(5 + place), op.input(12 + place)};
  if (place != 2) gate.peephole = op.optional_input(9 + std::min<size_t>(place, 2));
  if (op.has_input(21)) {
    gate.norm_weights = op.input(20 + place);
    gate.sum_scale = intermediate_type(op, place, DType::i16).scale;
  }
  return gate;
}

void add_projection(LiteOp& op, IntegerLstm& lstm, float clip, bool is_time_major) {
  const float limit = clip > 0 ? std::min<float>(clip / quantized_output(op).scale, INT8_MAX) : 0;
  lstm.projection = {op.input(16), op.optional_input(17), static_cast<int32_t>(limit)};
  lstm.hidden.zero_point = -lstm.hidden.zero_point;  // as LiteRT reads it

  // LiteRT's peepholes take the projection's size for the number of cells.
  const Shape shape = op.input_shape(16, 2);
  if (!shape.is_known() || shape[0] == shape[1] || !op.has_input(11)) return;
  if (shape[0] > shape[1])
    op.refuse("it has peepholes, and projects to more outputs than it has cells");
  if (is_time_major) {
    lstm.peephole_width = shape[0];
    return;
  }
  // It then runs each of the batch alone.
  for (IntegerLstm::Gate& gate : lstm.gates) {
    if (!gate.peephole) continue;
    const ValueId used = op.emit(Op::Slice, {*gate.peephole, op.ints({0}), op.ints({shape[0]})});
    const ValueId widths = op.reshape(op.ints({0, shape[1] - shape[0]}), {1, 2});
    gate.peephole = with_type(op, op.emit(Op::Pad, {used, widths, op.scalar(DType::i16, 0)}),
                              quantized_type_of(op, *gate.peephole));
  }
}

template <typename Options>
void run_integer_lstm(LiteOp& op, bool is_time_major) {
  if (op.source().intermediates.size() != 5 || op.type() != DType::i8 || is_unsigned(op, 0)) {
    op.refuse("of the integer LSTMs, forge runs the one with int8 inputs and 16-bit gates",
              "convert the model again, to int8 or with dynamic-range quantization");
  }
  IntegerLstm lstm{{lstm_gate(op, 1), lstm_gate(op, 2), lstm_gate(op, 3)},
                   {},
                   quantized_type_of(op, op.input(0)),
                   intermediate_type(op, 4, DType::i8),
                   quantized_type_of(op, op.input(18)),
                   quantized_type_of(op, op.input(19)),
                   op.option(Options::kCellClip)};
  if (op.has_input(1)) lstm.gates.push_back(lstm_gate(op, 0));
  if (op.has_input(16)) add_projection(op, lstm, op.option(Options::kProjClip), is_time_major);

  const IntegerLstmCell cell(op, std::move(lstm));
  const Direction direction{
      {cell.input_sums(op, op.input(0))},
      {18, 19},
      [&](GraphBuilder& out, const std::vector<ValueId>& items, std::vector<ValueId>& states) {
        return cell.step(out, items[0], states);
      }};
  op.set_output(run_direction(op, direction, is_time_major));
}

// The first quantized LSTM, in uint8. Its inputs are x, the output so far, the weights, the bias
// and the cell, and its last two outputs are scratch.
void basic_integer_lstm(LiteOp& op) {
  const std::optional<Quantization>& sums = op.input_tensor(3).quantization;
  if (!is_unsigned(op, 0) || !sums || exact_log2(quantized_type_of(op, op.input(4)).scale) != -11) {
    op.refuse(
        "its input must be uint8, its bias needs a scale, and its cell's scale must be 2^-11");
  }
  const ValueId joined = op.emit(Op::Concat, {op.input(0), op.input(1), op.scalar(DType::i32, 1)});
  const ValueId products = emit_matmul_sums(op, joined, 0, op.transpose(op.input(2), {1, 0}),
                                            quantized_type_of(op, op.input(2)).zero_point);
  // Only the bias's scale counts.
  const ValueId gates =
      emit_basic_lstm_gates(op, op.emit(Op::Add, {products, op.input(3)}), sums->scale());
  const std::vector<ValueId> states =
      op.emit_node(Op::QBasicLstmCell, DType::i16, {gates, op.input(4)}, {DType::i8, DType::i16});
  if (op.input_tensor(1).is_variable) op.assign(1, states[0]);
  if (op.input_tensor(4).is_variable) op.assign(4, states[1]);
  op.set_outputs({states[0], states[1], joined, gates});
}

void integer_lstm(LiteOp& op) {
  if (op.option(LstmOptions::kKernelType) != 0) return basic_integer_lstm(op);
  run_integer_lstm<LstmOptions>(op, true);
}

void integer_sequence_lstm(LiteOp& op) {
  using Options = UnidirectionalSequenceLstmOptions;
  run_integer_lstm<Options>(op, op.option(Options::kTimeMajor));
}

// LiteRT wants a ReLU in the options, but leaves it to the output's range.
void integer_svdf(LiteOp& op) {
  const auto rescaled = [&](ValueId sums, ValueId a, ValueId b, const QuantizedType& output) {
    const double scale =
        double{quantized_type_of(op, a).scale} * quantized_type_of(op, b).scale / output.scale;
    return emit_rescale(op, with_type(op, sums, {DType::i32, 1, 0}), output, {scale, scale});
  };
  const QuantizedType state = quantized_type_of(op, op.input(4));
  if (state.dtype != DType::i16 || state.zero_point != 0)
    op.refuse("its state must be int16, with a zero point of 0");
  const ValueId features =
      emit_matmul_sums(op, op.input(0), quantized_type_of(op, op.input(0)).zero_point,
                       op.transpose(op.input(1), {1, 0}));
  const ValueId sums = filter_over_time(op, rescaled(features, op.input(0), op.input(1), state),
                                        op.cast(op.input(2), DType::i32));
  op.set_output(rescaled(sums, op.input(4), op.input(2), quantized_output(op)));
}

constexpr Converter kRecurrentConverters[] = {
    {"BIDIRECTIONAL_SEQUENCE_LSTM", hybrid_or<refuse_integers>},
    {"BIDIRECTIONAL_SEQUENCE_RNN", hybrid_or<refuse_integers>},
    {"LSTM", hybrid_or<integer_lstm>},
    {"RNN", hybrid_or<refuse_integers>},
    {"SVDF", hybrid_or<integer_svdf>},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", hybrid_or<integer_sequence_lstm>},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", hybrid_or<refuse_integers>},
};

}  // namespace

std::span<const Converter> quantized_recurrent_ops() {
  return kRecurrentConverters;
}

}  // namespace forge::tflite
