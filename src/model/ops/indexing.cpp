// Ops that move elements to places that data names, or that find such places.
#include "model/ops/operands.h"
#include "runtime/kernels/array_params.h"

namespace forge::model {
namespace {

void gather(Op& op) {
  const ValueId axis = op.inputs().size() > 2 ? op.input(2) : op.scalar(DType::i32, 0);
  op.set_output(op.emit("Gather", {op.input(0), as_index(op, op.input(1)), axis},
                        rt::GatherParams{op.int32("batch_dims", 0)}));
}

rt::IndexPolicyParams index_policy(Op& op) {
  constexpr int kIgnore = 3;
  return {op.choice("bad_indices_policy", {"", "DEFAULT", "ERROR", "IGNORE"}) == kIgnore};
}

// GatherNd and the scatters into a tensor.
void by_coordinates(Op& op) {
  std::vector<ValueId> inputs = op.inputs();
  inputs[1] = as_index(op, inputs[1]);
  op.set_output(op.emit(op.kernel(), inputs, index_policy(op)));
}

// Updates to one place add up, which for bools means "or".
ValueId add_updates(Op& op, ValueId tensor, ValueId indices, ValueId updates) {
  const DType type = op.type() == DType::boolean ? DType::i32 : op.type();
  const ValueId sums =
      op.emit("ScatterAdd", {op.cast(tensor, type), as_index(op, indices), op.cast(updates, type)},
              index_policy(op));
  return op.cast(sums, op.type());
}

void scatter_add(Op& op) {
  op.set_output(add_updates(op, op.input(0), op.input(1), op.input(2)));
}

void scatter_nd(Op& op) {
  op.set_output(add_updates(op, filled(op, op.input(2), op.type(), 0), op.input(0), op.input(1)));
}

void sparse_to_dense(Op& op) {
  op.lower(rt::SparseToDenseParams{op.flag("validate_indices", true)});
}

void one_hot(Op& op) {
  std::vector<ValueId> inputs = op.inputs();
  inputs[0] = as_index(op, inputs[0]);
  op.set_outputs(op.emit_node("OneHot", op.type(), inputs, {op.type()},
                              rt::NewAxisParams{op.int32("axis", -1)}));
}

void where(Op& op) {
  ValueId mask = op.input(0);
  if (op.type() != DType::boolean) {
    const ValueId zeros = op.emit_as(DType::boolean, "Equal", {mask, op.scalar(op.type(), 0)});
    mask = op.emit("LogicalNot", {zeros});
  }
  op.set_output(op.emit_as(DType::i64, "Where", {mask}));
}

void bound(Op& op) {
  op.lower_to({op.index_type_attr("out_type", DType::i32)});
}

template <size_t kOutputs>
void unique(Op& op) {
  const DType places = op.index_type_attr("out_idx", DType::i32);
  const ValueId axes = op.inputs().size() > 1 ? op.input(1) : op.ints({});
  std::vector<ValueId> outputs =
      op.emit_node("Unique", op.type(), {op.input(0), axes}, {op.type(), places, places});
  outputs.resize(kOutputs);
  op.set_outputs(outputs);
}

void list_diff(Op& op) {
  op.lower_to({op.type(), op.index_type_attr("out_idx", DType::i32)});
}

void partition(Op& op) {
  op.lower_to(output_types(op, "num_partitions", 1));
}

// The inputs are some indices, and then as many tensors of one type.
void stitch(Op& op) {
  const size_t parts = op.inputs().size() / 2;
  if (parts == 0 || op.inputs().size() % 2 != 0) op.refuse("it needs data for each set of indices");
  const DType type = op.dtype(op.input(parts));
  for (size_t i = 0; i < parts; ++i) {
    if (!is_index(op.dtype(op.input(i))) || op.dtype(op.input(parts + i)) != type) {
      op.refuse("its indices must be int32, and its data all of one type");
    }
  }
  op.set_outputs(op.emit_node("DynamicStitch", type, op.inputs(), {type}));
}

constexpr OpRule kRules[] = {
    {"Gather", "TA", gather},
    {"GatherV2", "TAI", gather},
    {"GatherNd", "TA", by_coordinates},
    {"ScatterNd", "ATI", scatter_nd},
    {"ScatterNdNonAliasingAdd", "TAT", scatter_add},
    {"TensorScatterUpdate", "TAT", by_coordinates, "ScatterUpdate"},
    {"TensorScatterAdd", "TAT", scatter_add},
    {"TensorScatterSub", "TAT", by_coordinates, "ScatterSub"},
    {"TensorScatterMin", "TAT", by_coordinates, "ScatterMin"},
    {"TensorScatterMax", "TAT", by_coordinates, "ScatterMax"},
    {"SparseToDense", "IITT", sparse_to_dense},
    {"OneHot", "AITT", one_hot},
    {"Where", "T", where},
    {"LowerBound", "TT", bound},
    {"UpperBound", "TT", bound},
    {"InvertPermutation", "I", direct},
    {"Unique", "T", unique<2>},
    {"UniqueV2", "TI", unique<2>},
    {"UniqueWithCounts", "T", unique<3>},
    {"UniqueWithCountsV2", "TI", unique<3>},
    {"ListDiff", "TT", list_diff},
    {"DynamicPartition", "TI", partition},
    {"DynamicStitch", "A*", stitch},
    {"ParallelDynamicStitch", "A*", stitch},
};

}  // namespace

std::span<const OpRule> indexing_ops() {
  return kRules;
}

}  // namespace forge::model
