// Grouped-query attention repeats each head of its keys and values for several heads of queries.
// That would copy a decoder's whole cache several times over, for each token.
#include <algorithm>

#include "compiler/fusion/fuse.h"
#include "compiler/fusion/transposed.h"
#include "runtime/params/array_params.h"
#include "runtime/params/attention_params.h"

namespace forge::compiler {
namespace {

// Each slice of `source` along an axis, so many times in a row.
struct Repeat {
  ValueId source;
  int axis;
  Dim times;
};

Shape without_axis(const Shape& shape, int axis) {
  Shape result;
  result.append(shape, 0, axis);
  result.append(shape, axis + 1, shape.rank);
  return result;
}

// As PyTorch writes it: a new axis, which is broadcast and then merged into the one before.
std::optional<Repeat> as_broadcast_repeat(const Rewriter& graph, const Node& reshape) {
  const Node* broadcast = graph.producer(reshape.inputs[0]);
  if (broadcast == nullptr || !is_one_of(broadcast->op, {Op::BroadcastTo, Op::Tile})) return {};
  const Node* view = graph.producer(broadcast->inputs[0]);
  if (view == nullptr || !is_one_of(view->op, {Op::ExpandDims, Op::Reshape})) return {};
  const std::optional<Shape>& source = graph[view->inputs[0]].shape;
  const std::optional<Shape>& wide = graph[broadcast->outputs[0]].shape;
  const std::optional<Shape>& unit = graph[view->outputs[0]].shape;
  if (!source || !wide || !unit || wide->rank != source->rank + 1 || unit->rank != wide->rank) {
    return {};
  }
  for (int axis = 0; axis < source->rank; ++axis) {
    const Dim times = (*wide)[axis + 1];
    if (times < 2 || times > INT32_MAX || !rt::is_known((*source)[axis])) continue;
    Shape merged = *source;
    merged[axis] = rt::dim_product(merged[axis], times);
    if (without_axis(*unit, axis + 1) == *source && without_axis(*wide, axis + 1) == *source &&
        graph[reshape.outputs[0]].shape == merged) {
      return Repeat{view->inputs[0], axis, times};
    }
  }
  return {};
}

// As ONNX's own attention ops are imported: the indices are 0, 0, 1, 1 and so on.
std::optional<Repeat> as_gathered_repeat(const Rewriter& graph, const Node& gather) {
  const std::optional<Shape>& source = graph[gather.inputs[0]].shape;
  const std::optional<Array>& indices = graph[gather.inputs[1]].constant;
  const std::optional<Array>& given = graph[gather.inputs[2]].constant;
  if (!source || source->rank == 0 || !indices || indices->shape().rank != 1 || !given ||
      given->count() != 1 || gather.params.as<rt::GatherParams>().batch_dims != 0) {
    return {};
  }
  const int axis = (static_cast<int>(given->number(0)) + source->rank) % source->rank;
  const Dim slices = (*source)[axis];
  if (slices < 1 || indices->count() <= slices || indices->count() % slices != 0) return {};
  const Dim times = indices->count() / slices;
  const std::vector<int64_t> picks = indices->integers();
  for (Dim i = 0; i < indices->count(); ++i) {
    if (picks[i] != i / times) return {};
  }
  return Repeat{gather.inputs[0], axis, times};
}

std::optional<Repeat> as_repeat(const Rewriter& graph, ValueId id) {
  const Node* node = graph.producer(id);
  if (node == nullptr || graph[id].dtype != DType::f32) return std::nullopt;
  if (node->op == Op::Reshape) return as_broadcast_repeat(graph, *node);
  return node->op == Op::Gather ? as_gathered_repeat(graph, *node) : std::nullopt;
}

Transposed without_transposes(const Rewriter& graph, Transposed operand) {
  while (const auto order = permutation_of(graph.graph(), graph.producer(operand.value))) {
    operand = Transposed{graph.producer(operand.value)->inputs[0], *order}.then(operand.order);
  }
  return operand;
}

void group_attention(Rewriter& graph, const Node& node) {
  auto params = node.params.as<rt::AttentionParams>();
  const int rank = graph.rank(node.inputs[0]);
  if (rank < 3) return;
  std::vector<ValueId> inputs = node.inputs;
  for (const int i : {1, 2}) {
    const std::optional<Repeat> repeat = as_repeat(graph, inputs[i]);
    int32_t* order = params.orders[i];
    if (!repeat || repeat->axis != order[rank - 3]) return;
    if (params.group_size != 0 && params.group_size != repeat->times) return;
    params.group_size = static_cast<int32_t>(repeat->times);
    const Transposed source = without_transposes(graph, {repeat->source, {order, order + rank}});
    inputs[i] = source.value;
    for (const int64_t axis : source.order) *order++ = static_cast<int32_t>(axis);
  }
  graph.replace(node, {graph.builder_at(node, node).emit(Op::GroupedAttention, inputs, params)});
}

// Or a mask that is cut to the keys' length would keep the repeat alive.
void take_shape_before_repeat(Rewriter& graph, const Node& node) {
  const std::optional<Repeat> repeat = as_repeat(graph, node.inputs[0]);
  if (!repeat) return;
  const int rank = graph.rank(repeat->source);
  const Transposed source = without_transposes(graph, {repeat->source, identity_permutation(rank)});
  std::vector<int64_t> factors(rank, 1);
  factors[repeat->axis] = repeat->times;
  GraphBuilder out = graph.builder_at(node, node);
  const DType type = out.dtype(node.outputs[0]);
  ValueId sizes = out.emit_as(type, Op::Shape, {source.value});
  sizes = out.emit(Op::Gather, {sizes, out.ints(source.order), out.scalar(DType::i32, 0)});
  graph.replace(node, {out.emit(Op::Mul, {sizes, out.cast(out.ints(factors), type)})});
}

}  // namespace

void group_heads(Rewriter& graph, const Node& node) {
  if (node.op == Op::Attention) group_attention(graph, node);
  if (node.op == Op::Shape) take_shape_before_repeat(graph, node);
}

}  // namespace forge::compiler
