// TensorList and TensorArray. A TensorArray's flow, which TensorFlow threads through its ops only
// to order them, is here the list itself. Its handle only says whether the list may grow.

#include "model/op.h"

namespace forge::model {
namespace {

ValueId number(Op& op, int value) {
  return op.scalar(DType::i32, value);
}

ValueId shape_attr(Op& op, std::string_view name, std::vector<int64_t> leading = {}) {
  const auto* shape = op.find<TfShape>(name);
  if (shape == nullptr || !shape->dims) return number(op, -1);
  leading.insert(leading.end(), shape->dims->begin(), shape->dims->end());
  return op.ints(leading);
}

ValueId emit_list(Op& op, std::string kernel, std::vector<ValueId> inputs) {
  return op.emit_as(DType::list, std::move(kernel), std::move(inputs));
}

DType item_type(const Op& op) {
  const DType type = op.type_attr(op.has("element_dtype") ? "element_dtype" : "dtype");
  if (type == DType::string) op.refuse("forge has no lists of strings");
  return type;
}

ValueId length_of(Op& op, ValueId list) {
  return op.emit_as(DType::i32, "ListLength", {list});
}

ValueId empty_list(Op& op, ValueId item_shape) {
  return emit_list(op, "ListReserve", {item_shape, number(op, 0)});
}

void emit_concat(Op& op, ValueId list, ValueId item_shape, ValueId rows_if_unset) {
  op.set_outputs(op.emit_node("ListConcat", DType::list, {list, item_shape, rows_if_unset},
                              {item_type(op), DType::i64}));
}

void gives_list(Op& op) {
  op.lower_to({DType::list});
}

void gives_items(Op& op) {
  op.lower_to({item_type(op)});
}

void list_empty(Op& op) {
  op.set_output(empty_list(op, op.input(0)));
}

void list_set(Op& op) {
  const ValueId may_grow = number(op, op.flag("resize_if_index_out_of_bounds", false) ? 1 : 0);
  op.set_output(emit_list(op, "ListSet", {op.input(0), op.input(1), op.input(2), may_grow}));
}

void list_push(Op& op) {
  const ValueId end = length_of(op, op.input(0));
  op.set_output(emit_list(op, "ListSet", {op.input(0), end, op.input(1), number(op, 1)}));
}

void list_pop(Op& op) {
  const ValueId last = op.emit("Sub", {length_of(op, op.input(0)), number(op, 1)});
  const ValueId item = op.emit_as(item_type(op), "ListGet", {op.input(0), last, op.input(1)});
  op.set_outputs({emit_list(op, "ListResize", {op.input(0), last}), item});
}

void list_length(Op& op) {
  op.set_output(length_of(op, op.input(0)));
}

void list_item_shape(Op& op) {
  op.lower_to({op.index_type_attr("shape_type", DType::i32)});
}

// Version 2 has a fourth input: the length, or -1.
void list_scatter(Op& op) {
  const ValueId zero = number(op, 0);
  const ValueId length =
      op.inputs().size() < 4 ? zero : op.emit("Maximum", {op.cast(op.input(3), DType::i32), zero});
  const ValueId list = emit_list(op, "ListReserve", {op.input(2), length});
  op.set_output(emit_list(op, "ListScatter", {list, op.input(1), op.input(0), number(op, 1)}));
}

void list_scatter_into(Op& op) {
  op.set_output(
      emit_list(op, "ListScatter", {op.input(0), op.input(2), op.input(1), number(op, 1)}));
}

void list_split(Op& op) {
  op.set_output(
      emit_list(op, "ListSplit", {empty_list(op, op.input(1)), op.input(0), op.input(2)}));
}

void list_concat(Op& op) {
  emit_concat(op, op.input(0), shape_attr(op, "element_shape"), op.ints({}));
}

void list_concat_v2(Op& op) {
  emit_concat(op, op.input(0), op.input(1), op.input(2));
}

void array_create(Op& op) {
  op.set_outputs({number(op, op.flag("dynamic_size", false) ? 1 : 0),
                  emit_list(op, "ListReserve", {shape_attr(op, "element_shape"), op.input(0)})});
}

// The rest take the handle first and the flow last.
void array_read(Op& op) {
  op.set_output(op.emit_as(item_type(op), "ListGet", {op.input(2), op.input(1), number(op, -1)}));
}

void array_write(Op& op) {
  op.set_output(emit_list(op, op.kernel(), {op.input(3), op.input(1), op.input(2), op.input(0)}));
}

void array_gather(Op& op) {
  op.set_output(op.emit_as(item_type(op), "ListGather",
                           {op.input(2), op.input(1), shape_attr(op, "element_shape")}));
}

void array_size(Op& op) {
  op.set_output(length_of(op, op.input(1)));
}

void array_concat(Op& op) {
  emit_concat(op, op.input(1), shape_attr(op, "element_shape_except0", {-1}), op.ints({}));
}

void array_split(Op& op) {
  op.set_output(emit_list(op, "ListSplit", {op.input(3), op.input(1), op.input(2)}));
}

void array_close(Op& /*op*/) {}

constexpr OpRule kRules[] = {
    {"EmptyTensorList", "II", list_empty},
    {"TensorListReserve", "II", gives_list, "ListReserve"},
    {"TensorListFromTensor", "TI", gives_list, "ListFromTensor"},
    {"TensorListResize", "LI", gives_list, "ListResize"},
    {"TensorListGetItem", "LII", gives_items, "ListGet"},
    {"TensorListStack", "LI", gives_items, "ListStack"},
    {"TensorListGather", "LII", gives_items, "ListGather"},
    {"TensorListSetItem", "LIT", list_set},
    {"TensorListPushBack", "LT", list_push},
    {"TensorListPopBack", "LI", list_pop},
    {"TensorListLength", "L", list_length},
    {"TensorListElementShape", "L", list_item_shape, "ListItemShape"},
    {"TensorListScatter", "TII", list_scatter},
    {"TensorListScatterV2", "TIII", list_scatter},
    {"TensorListScatterIntoExistingList", "LTI", list_scatter_into},
    {"TensorListSplit", "TII", list_split},
    {"TensorListConcat", "L", list_concat},
    {"TensorListConcatV2", "LII", list_concat_v2},
    {"TensorArrayV3", "I", array_create},
    {"TensorArrayReadV3", "IIL", array_read},
    {"TensorArrayWriteV3", "IITL", array_write, "ListSet"},
    {"TensorArrayScatterV3", "IITL", array_write, "ListScatter"},
    {"TensorArrayGatherV3", "IIL", array_gather},
    {"TensorArraySizeV3", "IL", array_size},
    {"TensorArrayConcatV3", "IL", array_concat},
    {"TensorArraySplitV3", "ITIL", array_split},
    {"TensorArrayCloseV3", "I", array_close},
};

}  // namespace

std::span<const OpRule> list_ops() {
  return kRules;
}

}  // namespace forge::model
