// Reductions, scans, and other ops that work along an axis.

#include "import/tensorflow/ops/operands.h"
#include "runtime/params/reduction_params.h"

namespace forge::tensorflow {
namespace {

rt::ReduceParams reduce_params(const TfOp& op) {
  return {op.flag("keep_dims", false)};
}

void reduce(TfOp& op) {
  op.lower(reduce_params(op));
}

// TensorFlow sums the narrower integers in 64 bits.
void mean(TfOp& op) {
  const bool stays = is_float(op.type()) || op.type() == DType::c64 || op.type() == DType::u64;
  const ValueId x = stays ? op.input(0) : op.cast(op.input(0), DType::i64);
  op.set_output(op.cast(op.emit(Op::Mean, {x, op.input(1)}, reduce_params(op)), op.type()));
}

void arg_extreme(TfOp& op) {
  const DType type = op.type_attr("output_type", DType::i64);
  const ValueId axis = as_index(op, op.input(1));
  op.set_output(op.cast(
      op.emit_as(is_index(type) ? type : DType::i32, op.target(), {op.input(0), axis}), type));
}

// Here and in l2_loss(), the squares would soon overflow a 16-bit float.
void euclidean_norm(TfOp& op) {
  const ValueId x = widen_half(op, op.input(0));
  const bool is_complex = op.type() == DType::c64;
  const ValueId squares = op.emit(Op::Mul, {x, is_complex ? op.emit(Op::Conj, {x}) : x});
  ValueId sum = op.emit(Op::Sum, {squares, op.input(1)}, reduce_params(op));
  if (!is_complex && !is_float(op.type())) sum = op.cast(sum, DType::f64);
  op.set_output(op.cast(op.emit(Op::Sqrt, {sum}), op.type()));
}

void l2_loss(TfOp& op) {
  const ValueId x = op.reshape(widen_half(op, op.input(0)), {-1});
  const ValueId sum = op.emit(Op::Sum, {op.emit(Op::Mul, {x, x}), op.ints({0})});
  op.set_output(op.cast(op.emit(Op::Mul, {sum, op.scalar(op.dtype(sum), 0.5)}), op.type()));
}

void scan(TfOp& op) {
  op.lower(rt::ScanParams{op.flag("exclusive", false), op.flag("reverse", false)});
}

// The result is always sorted, which `sorted` allows either way.
void top_k(TfOp& op) {
  const ValueId k =
      op.inputs().size() == 2 ? as_index(op, op.input(1)) : op.scalar(DType::i32, op.int32("k"));
  const auto top = op.emit_node(Op::TopK, op.type(), {op.input(0), k}, {op.type(), DType::i32});
  op.set_outputs({top[0], op.cast(top[1], op.type_attr("index_type", DType::i32))});
}

void nth_element(TfOp& op) {
  op.lower(rt::NthElementParams{op.flag("reverse", false)});
}

void in_top_k(TfOp& op) {
  const ValueId k = op.inputs().size() == 3 ? op.input(2) : op.scalar(DType::i32, op.int32("k"));
  op.set_output(op.emit_as(DType::boolean, Op::InTopK, {op.input(0), op.input(1), k}));
}

void cross_entropy(TfOp& op) {
  const ValueId labels = op.input(1);
  // The logits are broadcast against the labels before the softmax.
  const ValueId always = op.scalar(DType::boolean, 1);
  const ValueId logits =
      op.emit_node(Op::SelectV2, op.type(), {always, op.input(0), labels}, {op.type()})[0];
  const ValueId terms = op.emit(Op::Mul, {labels, op.emit(Op::LogSoftmax, {logits})});
  op.set_outputs({op.emit(Op::Neg, {op.emit(Op::Sum, {terms, op.ints({1})})}),
                  op.emit(Op::Sub, {op.emit(Op::Softmax, {logits}), labels})});
}

void sparse_cross_entropy(TfOp& op) {
  const ValueId logarithms = op.emit(Op::LogSoftmax, {op.input(0)});
  op.set_outputs(op.emit_node(Op::SparseCrossEntropy, op.type(), {logarithms, op.input(1)},
                              {op.type(), op.type()}));
}

// clang-format off
constexpr Converter kReductionConverters[] = {
    {"All", "boolean, index", reduce, Op::Min},
    {"Any", "boolean, index", reduce, Op::Max},
    {"ArgMax", "T, any", arg_extreme},
    {"ArgMin", "T, any", arg_extreme},
    {"Cumprod", "T, index", scan},
    {"Cumsum", "T, index", scan},
    {"CumulativeLogsumexp", "T, index", scan},
    {"EuclideanNorm", "T, index", euclidean_norm},
    {"InTopK", "f32, index", in_top_k},
    {"InTopKV2", "f32, index, index", in_top_k},
    {"L2Loss", "T", l2_loss},
    {"LogSoftmax", "T", direct},
    {"Max", "T, index", reduce},
    {"Mean", "T, index", mean},
    {"Min", "T, index", reduce},
    {"NthElement", "T, index", nth_element},
    {"Prod", "T, index", reduce},
    {"Softmax", "T", direct},
    {"SoftmaxCrossEntropyWithLogits", "T, T", cross_entropy},
    {"SparseSoftmaxCrossEntropyWithLogits", "T, index", sparse_cross_entropy},
    {"Sum", "T, index", reduce},
    {"TopK", "T", top_k},
    {"TopKV2", "T, any", top_k},
};
// clang-format on

}  // namespace

std::span<const Converter> reduction_ops() {
  return kReductionConverters;
}

}  // namespace forge::tensorflow
