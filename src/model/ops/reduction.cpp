// Reductions, scans, and other ops that work along an axis.

#include "model/ops/operands.h"
#include "runtime/kernels/reduction_params.h"

namespace forge::model {
namespace {

rt::ReduceParams reduce_params(const Op& op) {
  return {op.flag("keep_dims", false)};
}

void reduce(Op& op) {
  op.lower(reduce_params(op));
}

// TensorFlow sums the narrower integers in 64 bits.
void mean(Op& op) {
  const bool stays = is_float(op.type()) || op.type() == DType::c64 || op.type() == DType::u64;
  const ValueId x = stays ? op.input(0) : op.cast(op.input(0), DType::i64);
  op.set_output(op.cast(op.emit("Mean", {x, op.input(1)}, reduce_params(op)), op.type()));
}

void arg_extreme(Op& op) {
  const DType type = op.type_attr("output_type", DType::i64);
  const ValueId axis = as_index(op, op.input(1));
  op.set_output(op.cast(
      op.emit_as(is_index(type) ? type : DType::i32, op.kernel(), {op.input(0), axis}), type));
}

// Here and in l2_loss(), the squares would soon overflow a 16-bit float.
void euclidean_norm(Op& op) {
  const ValueId x = widen_half(op, op.input(0));
  const bool is_complex = op.type() == DType::c64;
  const ValueId squares = op.emit("Mul", {x, is_complex ? op.emit("Conj", {x}) : x});
  ValueId sum = op.emit("Sum", {squares, op.input(1)}, reduce_params(op));
  if (!is_complex && !is_float(op.type())) sum = op.cast(sum, DType::f64);
  op.set_output(op.cast(op.emit("Sqrt", {sum}), op.type()));
}

void l2_loss(Op& op) {
  const ValueId x = op.reshape(widen_half(op, op.input(0)), {-1});
  const ValueId sum = op.emit("Sum", {op.emit("Mul", {x, x}), op.ints({0})});
  op.set_output(op.cast(op.emit("Mul", {sum, op.scalar(op.dtype(sum), 0.5)}), op.type()));
}

void scan(Op& op) {
  op.lower(rt::ScanParams{op.flag("exclusive", false), op.flag("reverse", false)});
}

// The result is always sorted, which `sorted` allows either way.
void top_k(Op& op) {
  const ValueId k =
      op.inputs().size() == 2 ? as_index(op, op.input(1)) : op.scalar(DType::i32, op.int32("k"));
  const auto top = op.emit_node("TopK", op.type(), {op.input(0), k}, {op.type(), DType::i32});
  op.set_outputs({top[0], op.cast(top[1], op.type_attr("index_type", DType::i32))});
}

void nth_element(Op& op) {
  op.lower(rt::NthElementParams{op.flag("reverse", false)});
}

void in_top_k(Op& op) {
  const ValueId k = op.inputs().size() == 3 ? op.input(2) : op.scalar(DType::i32, op.int32("k"));
  op.set_output(op.emit_as(DType::boolean, "InTopK", {op.input(0), op.input(1), k}));
}

void cross_entropy(Op& op) {
  const ValueId labels = op.input(1);
  // The logits are broadcast against the labels before the softmax.
  const ValueId always = op.scalar(DType::boolean, 1);
  const ValueId logits =
      op.emit_node("SelectV2", op.type(), {always, op.input(0), labels}, {op.type()})[0];
  const ValueId terms = op.emit("Mul", {labels, op.emit("LogSoftmax", {logits})});
  op.set_outputs({op.emit("Neg", {op.emit("Sum", {terms, op.ints({1})})}),
                  op.emit("Sub", {op.emit("Softmax", {logits}), labels})});
}

void sparse_cross_entropy(Op& op) {
  const ValueId logarithms = op.emit("LogSoftmax", {op.input(0)});
  op.set_outputs(op.emit_node("SparseCrossEntropy", op.type(), {logarithms, op.input(1)},
                              {op.type(), op.type()}));
}

// clang-format off
constexpr OpRule kRules[] = {
    {"All", "BI", reduce, "Min"},
    {"Any", "BI", reduce, "Max"},
    {"ArgMax", "TA", arg_extreme},
    {"ArgMin", "TA", arg_extreme},
    {"Cumprod", "TI", scan},
    {"Cumsum", "TI", scan},
    {"CumulativeLogsumexp", "TI", scan},
    {"EuclideanNorm", "TI", euclidean_norm},
    {"InTopK", "FI", in_top_k},
    {"InTopKV2", "FII", in_top_k},
    {"L2Loss", "T", l2_loss},
    {"LogSoftmax", "T", direct},
    {"Max", "TI", reduce},
    {"Mean", "TI", mean},
    {"Min", "TI", reduce},
    {"NthElement", "TI", nth_element},
    {"Prod", "TI", reduce},
    {"Softmax", "T", direct},
    {"SoftmaxCrossEntropyWithLogits", "TT", cross_entropy},
    {"SparseSoftmaxCrossEntropyWithLogits", "TI", sparse_cross_entropy},
    {"Sum", "TI", reduce},
    {"TopK", "T", top_k},
    {"TopKV2", "TA", top_k},
};
// clang-format on

}  // namespace

std::span<const OpRule> reduction_ops() {
  return kRules;
}

}  // namespace forge::model
