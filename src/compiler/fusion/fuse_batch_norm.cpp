// Keras 2 computes a layer norm as a channels-first batch norm, in training mode, of the input
// reshaped to [1, rows, row length, 1].
#include <algorithm>

#include "compiler/fusion/fuse.h"
#include "runtime/params/reduction_params.h"

namespace forge::compiler {
namespace {

// The node that computes one of another's inputs, if it has that op. Null passes through.
const Node* before(const Rewriter& graph, const Node* node, size_t input, Op op) {
  return node != nullptr ? graph.producer(node->inputs[input], op) : nullptr;
}

bool is_filled_with(const Rewriter& graph, ValueId id, float number) {
  if (const Node* fill = graph.producer(id, Op::Fill)) id = fill->inputs[1];
  const std::optional<Array>& constant = graph[id].constant;
  return constant && std::ranges::all_of(constant->elements<float>(),
                                         [&](float element) { return element == number; });
}

bool permutes(const Rewriter& graph, const Node& transpose, const std::vector<int64_t>& order) {
  const std::optional<Array>& constant = graph[transpose.inputs[1]].constant;
  return constant && constant->integers() == order;
}

// The last axes of the shape that hold `length` elements, or none.
std::vector<int64_t> row_axes(const Shape& shape, Dim length) {
  std::vector<int64_t> axes;
  for (int axis = shape.rank - 1; axis >= 0 && rt::is_known(length); --axis) {
    axes.push_back(axis);
    if (shape.count(axis, shape.rank) == length) return axes;
  }
  return {};
}

}  // namespace

void expand_row_batch_norm(Rewriter& graph, const Node& node) {
  if (node.op != Op::Reshape || node.type != DType::f32) return;
  const Node* to_front = before(graph, &node, 0, Op::Transpose);
  const Node* shifted = before(graph, to_front, 0, Op::Add);
  const Node* scaled = before(graph, shifted, 0, Op::Mul);
  const Node* centered = before(graph, scaled, 0, Op::Sub);
  const Node* factor = before(graph, scaled, 1, Op::Mul);
  const Node* variance = before(graph, before(graph, factor, 0, Op::Rsqrt), 0, Op::Add);
  const Node* moments = before(graph, variance, 0, Op::ChannelMoments);
  const Node* to_back = before(graph, moments, 0, Op::Transpose);
  const Node* merge = before(graph, to_back, 0, Op::Reshape);
  if (merge == nullptr || centered == nullptr || graph.rank(merge->outputs[0]) != 4 ||
      centered->inputs != std::vector{to_back->outputs[0], moments->outputs[0]} ||
      variance->inputs[0] != moments->outputs[1] || graph.rank(variance->inputs[1]) != 0 ||
      !is_filled_with(graph, factor->inputs[1], 1) ||
      !is_filled_with(graph, shifted->inputs[1], 0) || !permutes(graph, *to_back, {0, 2, 3, 1}) ||
      !permutes(graph, *to_front, {0, 3, 1, 2})) {
    return;
  }
  const ValueId x = merge->inputs[0];
  const Shape& merged = *graph[merge->outputs[0]].shape;
  if (!graph[x].shape || graph[x].shape != graph[node.outputs[0]].shape || merged[0] != 1) return;
  const std::vector<int64_t> axes = row_axes(*graph[x].shape, merged.count(2, 4));
  if (axes.empty()) return;

  GraphBuilder out = graph.builder_at(node, node);
  const auto mean_of = [&](ValueId value) {
    return out.emit(Op::Mean, {value, out.ints(axes)}, rt::ReduceParams{1});
  };
  const ValueId deviation = out.emit(Op::Sub, {x, mean_of(x)});
  const ValueId spread =
      out.emit(Op::Add, {mean_of(out.emit(Op::Mul, {deviation, deviation})), variance->inputs[1]});
  graph.replace(node, {out.emit(Op::Mul, {deviation, out.emit(Op::Rsqrt, {spread})})});
}

}  // namespace forge::compiler
