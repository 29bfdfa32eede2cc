// Rules about views. Libraries reshape a tensor to a matrix for each dense layer, and back, which
// stands between the matmul and its epilogue.
#include <algorithm>

#include "compiler/analysis/elementwise.h"
#include "compiler/fusion/fuse.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

// Whether the constant is one number, or has the shape into which the view parts the columns.
bool is_for_each_column(const Value& value, const Shape& view, Dim columns) {
  if (value.dtype != DType::f32 || !value.is_fixed() || value.shape->rank > view.rank) return false;
  Shape last_axes;
  last_axes.append(view, view.rank - value.shape->rank, view.rank);
  return value.shape->count() == 1 || (value.shape == last_axes && last_axes.count() == columns);
}

}  // namespace

void drop_row_reshapes(Rewriter& graph, const Node& node) {
  const Node* matmul =
      node.op == Op::Reshape ? graph.producer(node.inputs[0], Op::MatMul) : nullptr;
  const Node* merge = matmul != nullptr ? graph.producer(matmul->inputs[0], Op::Reshape) : nullptr;
  if (merge == nullptr || !graph.has_one_use(node.inputs[0]) || graph.rank(merge->inputs[0]) < 2 ||
      graph.rank(matmul->inputs[1]) != 2) {
    return;
  }
  auto params = matmul->params.as<rt::MatMulParams>();
  const Shape& weights = *graph[matmul->inputs[1]].shape;
  Shape shape = *graph[merge->inputs[0]].shape;
  if (params.transpose_a != 0 || shape.back() != weights[params.transpose_b != 0 ? 1 : 0]) return;
  shape[shape.rank - 1] = weights[params.transpose_b != 0 ? 0 : 1];
  if (graph[node.outputs[0]].shape != shape) return;
  params.batched = 1;
  GraphBuilder out = graph.builder_at(node, *matmul);
  graph.replace(node, {out.emit(Op::MatMul, {merge->inputs[0], matmul->inputs[1]}, params)});
}

void transpose_to_reshape(Rewriter& graph, const Node& node) {
  if (node.op != Op::Transpose) return;
  const std::optional<Shape>& shape = graph[node.outputs[0]].shape;
  const std::optional<Array>& order = graph[node.inputs[1]].constant;
  if (!order || !shape || !shape->is_known() || shape->count() > INT32_MAX || shape->count() == 0)
    return;
  std::vector<int64_t> long_axes;
  int place = 0;
  for (const int64_t axis : order->integers()) {
    if ((*shape)[place++] != 1) long_axes.push_back(axis < 0 ? axis + shape->rank : axis);
  }
  if (!std::ranges::is_sorted(long_axes)) return;
  GraphBuilder out = graph.builder_at(node, node);
  graph.replace(node, {out.reshape(node.inputs[0], {shape->begin(), shape->end()})});
}

void sink_matmul_view(Rewriter& graph, const Node& node) {
  if (node.op != Op::Reshape && node.op != Op::SplitProduct) return;
  std::vector<ValueId> view_inputs = node.inputs;
  ValueId& matrix = view_inputs[0];
  if (graph.producer(matrix, Op::MatMul) == nullptr || !graph.has_one_use(matrix) ||
      graph.rank(matrix) < 2 || graph.rank(node.outputs[0]) < 1) {
    return;
  }
  const Dim columns = graph[matrix].shape->back();
  const Shape& view = *graph[node.outputs[0]].shape;
  const Node* last = &node;
  while (const Node* next = graph.sole_consumer(last->outputs[0])) {
    const auto fits = [&](ValueId input) {
      return input == last->outputs[0] || is_for_each_column(graph[input], view, columns);
    };
    if (!as_call(graph.graph(), *next) || graph[next->outputs[0]].dtype != DType::f32 ||
        !std::ranges::all_of(next->inputs, fits))
      break;
    GraphBuilder out = graph.builder_at(node, *next);
    std::vector<ValueId> inputs = next->inputs;
    for (ValueId& input : inputs) {
      if (input == last->outputs[0]) {
        input = matrix;
      } else if (graph.rank(input) > 0) {
        input =
            graph[input].shape->count() == 1 ? out.reshape(input, {}) : out.reshape(input, {-1});
      }
    }
    matrix = out.emit(next->op, inputs, next->params);
    last = next;
  }
  if (last == &node) return;
  graph.replace(*last, {graph.builder_at(node, node).emit(node.op, view_inputs, node.params)});
}

}  // namespace forge::compiler
