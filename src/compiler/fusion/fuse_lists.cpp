// A list whose items are the rows of one tensor is brought to one form, ListFromTensor. What reads
// all of such a list then reads the tensor instead.
#include "compiler/fusion/fuse.h"
#include "graph/permutation.h"
#include "runtime/params/array_params.h"

namespace forge::compiler {
namespace {

using Mode = rt::FitRowsParams::Mode;

bool holds(const Value& value, const std::vector<int64_t>& integers) {
  return value.constant && is_index(value.dtype) && value.constant->integers() == integers;
}

// The n of positions that are 0, 1, ... n - 1, if a Range computes them.
std::optional<ValueId> range_limit(const Rewriter& graph, ValueId positions) {
  const Node* range = graph.producer(positions, Op::Range);
  const bool counts = range != nullptr && holds(graph[range->inputs[0]], {0}) &&
                      holds(graph[range->inputs[2]], {1});
  return counts ? std::optional(range->inputs[1]) : std::nullopt;
}

bool is_row_count(const Rewriter& graph, ValueId count, ValueId tensor) {
  const Node* slice = graph.producer(count, Op::StridedSlice);
  const Node* shape = slice != nullptr ? graph.producer(slice->inputs[0], Op::Shape) : nullptr;
  return shape != nullptr && shape->inputs[0] == tensor && graph.rank(count) == 0 &&
         holds(graph[slice->inputs[1]], {0});
}

bool names_every_row(const Rewriter& graph, ValueId positions, ValueId tensor) {
  if (graph.rank(tensor) < 1) return false;
  if (const std::optional<Array>& constant = graph[positions].constant) {
    return constant->count() == (*graph[tensor].shape)[0] &&
           holds(graph[positions], identity_permutation(constant->count()));
  }
  const std::optional<ValueId> limit = range_limit(graph, positions);
  return limit && is_row_count(graph, *limit, tensor);
}

// This is how TensorArray.unstack() fills its array.
void rewrite_scatter(Rewriter& graph, const Node& node) {
  const Node* fresh = graph.producer(node.inputs[0], Op::ListReserve);
  if (fresh == nullptr || !graph[node.inputs[3]].constant ||
      !names_every_row(graph, node.inputs[1], node.inputs[2])) {
    return;
  }
  GraphBuilder out = graph.builder_at(node, node);
  const bool grows = !holds(graph[node.inputs[3]], {0});
  graph.replace(node, {emit_list_of_rows(out, *fresh, node.inputs[2], grows)});
}

// Whether the list's own check of its items could never fail.
bool surely_fits(const Value& item_shape, const Shape& rows) {
  if (!item_shape.shape || item_shape.shape->rank == 0) return item_shape.shape.has_value();
  if (!item_shape.constant || item_shape.constant->count() != rows.rank - 1) return false;
  int axis = 1;
  for (const int64_t size : item_shape.constant->integers()) {
    if (size >= 0 && size != rows[axis]) return false;
    ++axis;
  }
  return true;
}

}  // namespace

ValueId emit_list_of_rows(GraphBuilder& out, const Node& reserve, ValueId rows, bool may_grow) {
  const rt::FitRowsParams params{may_grow ? Mode::extend_or_keep : Mode::extend};
  const ValueId fitted = out.emit(Op::FitRows, {rows, reserve.inputs[1]}, params);
  return out.emit_as(DType::list, Op::ListFromTensor, {fitted, reserve.inputs[0]});
}

void fuse_lists(Rewriter& graph, const Node& node) {
  if (node.op == Op::ListScatter) return rewrite_scatter(graph, node);
  if (node.op != Op::ListLength && node.op != Op::ListStack && node.op != Op::ListGather) return;
  const Node* list = graph.producer(node.inputs[0], Op::ListFromTensor);
  if (list == nullptr || graph.rank(list->inputs[0]) < 1) return;
  const ValueId tensor = list->inputs[0];
  const Shape& shape = *graph[tensor].shape;
  if (!surely_fits(graph[list->inputs[1]], shape)) return;

  GraphBuilder out = graph.builder_at(node, node);
  if (node.op == Op::ListLength) return graph.replace(node, {emit_size(out, tensor, 0)});
  if (graph[node.outputs[0]].dtype == graph[tensor].dtype &&
      surely_fits(graph[node.inputs.back()], shape) &&
      (node.op == Op::ListStack || names_every_row(graph, node.inputs[1], tensor))) {
    graph.replace(node, {tensor});
  }
}

}  // namespace forge::compiler
