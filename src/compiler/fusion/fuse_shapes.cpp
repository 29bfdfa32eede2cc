// Keras asks for the shape of attention's scores, which would keep them from being fused, and runs
// a whole cell only to make zeros like its output. A free size is taken from where it first comes.
#include <algorithm>
#include <map>
#include <utility>

#include "compiler/fusion/fuse.h"
#include "runtime/params/array_params.h"

namespace forge::compiler {
namespace {

// -1 if no axis has that size.
int axis_with(const Value& value, Dim size) {
  if (!value.shape) return -1;
  const Dim* found = std::ranges::find(*value.shape, size);
  return found != value.shape->end() ? static_cast<int>(found - value.shape->begin()) : -1;
}

// By tensor and size.
using Sources = std::map<std::pair<ValueId, Dim>, ValueId>;

ValueId first_with(const Rewriter& graph, ValueId id, Dim size, Sources& found) {
  std::vector<ValueId> passed;
  while (const Node* node = graph.producer(id)) {
    if (found.contains({id, size})) {
      id = found.at({id, size});
      break;
    }
    const auto earlier = std::ranges::find_if(
        node->inputs, [&](ValueId input) { return axis_with(graph[input], size) >= 0; });
    if (earlier == node->inputs.end()) break;
    passed.push_back(std::exchange(id, *earlier));
  }
  for (const ValueId later : passed) found[{later, size}] = id;
  return id;
}

// A matmul of two computed tensors, perhaps scaled.
bool holds_scores(const Rewriter& graph, ValueId id) {
  const Node* node = graph.producer(id);
  if (node != nullptr && (node->op == Op::Mul || node->op == Op::RealDiv)) {
    node = graph.producer(node->inputs[0]);
  }
  return node != nullptr && (node->op == Op::MatMul || node->op == Op::Einsum) &&
         !graph[node->inputs.back()].constant;
}

void take_shape_from_source(Rewriter& graph, const Node& node, Sources& sources) {
  const bool makes_zeros = node.op == Op::ZerosLike && node.type == DType::f32;
  if (!makes_zeros && node.op != Op::Shape) return;
  const ValueId tensor = node.inputs[0];
  if (makes_zeros ? !graph.has_one_use(tensor) : !holds_scores(graph, tensor)) return;
  if (graph.rank(tensor) < 1) return;
  const Shape& shape = *graph[tensor].shape;
  const auto is_told_earlier = [&](Dim size) {
    return rt::is_known(size) ? size <= INT32_MAX
                              : first_with(graph, tensor, size, sources) != tensor;
  };
  if (!std::ranges::all_of(shape, is_told_earlier)) return;

  GraphBuilder out = graph.builder_at(node, node);
  std::vector<ValueId> sizes;
  for (const Dim size : shape) {
    if (rt::is_known(size)) {
      sizes.push_back(out.scalar(DType::i32, static_cast<double>(size)));
    } else {
      const ValueId source = first_with(graph, tensor, size, sources);
      sizes.push_back(emit_size(out, source, axis_with(graph[source], size)));
    }
  }
  const ValueId packed = out.emit(Op::Pack, sizes, rt::NewAxisParams{0});
  const DType type = graph[node.outputs[0]].dtype;
  graph.replace(node, makes_zeros
                          ? out.emit_node(Op::Fill, type, {packed, out.scalar(type, 0)}, {type})
                          : std::vector{out.cast(packed, type)});
}

}  // namespace

ValueId emit_size(GraphBuilder& out, ValueId tensor, int axis) {
  rt::StridedSliceParams masks{};
  masks.shrink_axis_mask = 1;
  const ValueId shape = out.emit_as(DType::i32, Op::Shape, {tensor});
  return out.emit(Op::StridedSlice, {shape, out.ints({axis}), out.ints({axis + 1}), out.ints({1})},
                  masks);
}

Rewriter::Rule shape_tracer() {
  return [sources = Sources()](Rewriter& graph, const Node& node) mutable {
    take_shape_from_source(graph, node, sources);
  };
}

}  // namespace forge::compiler
