// Reductions, scans, and other ops that work along an axis.

#include "model/op.h"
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

// Kernels read and write indices as int32 or int64, where a few ops also allow 16 bits.
DType index_type_for(DType type) {
  return is_index(type) ? type : DType::i32;
}

ValueId as_index(Op& op, ValueId value) {
  return op.cast(value, index_type_for(op.dtype(value)));
}

void arg_extreme(Op& op) {
  const DType type = op.type_attr("output_type", DType::i64);
  const ValueId axis = as_index(op, op.input(1));
  op.set_output(op.cast(op.emit_as(index_type_for(type), op.kernel(), {op.input(0), axis}), type));
}

constexpr OpRule kRules[] = {
    {"All", "BI", reduce, "Min"},  {"Any", "BI", reduce, "Max"}, {"ArgMax", "TA", arg_extreme},
    {"ArgMin", "TA", arg_extreme}, {"LogSoftmax", "T", direct},  {"Max", "TI", reduce},
    {"Mean", "TI", mean},          {"Min", "TI", reduce},        {"Prod", "TI", reduce},
    {"Softmax", "T", direct},      {"Sum", "TI", reduce},
};

}  // namespace

std::span<const OpRule> reduction_ops() {
  return kRules;
}

}  // namespace forge::model
