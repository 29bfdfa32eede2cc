// Libraries write a 1-D convolution as a 2-D one of a single row. Converters also move its bias and
// its activation onto that row, and keep the row from one such layer to the next.
#include <algorithm>
#include <optional>
#include <vector>

#include "compiler/fusion/fuse.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

// Whether the node is a view between `narrow` and `wide`, which has a further axis 1.
bool is_unit_view(const Rewriter& graph, const Node& node, ValueId wide, ValueId narrow) {
  if (!is_one_of(node.op, {Op::Reshape, Op::ExpandDims, Op::Squeeze}) || graph.rank(narrow) < 3)
    return false;
  const Shape& shape = *graph[narrow].shape;
  Shape expected = {shape[0], 1};
  expected.append(shape, 1, shape.rank);
  return graph[wide].shape == expected;
}

bool convolves_one_row(const Rewriter& graph, const Node& node) {
  if (node.op != Op::Conv) return false;
  const rt::WindowParams window = node.params.as<rt::ConvParams>().window;
  const std::optional<Shape>& input = graph[node.inputs[0]].shape;
  const std::optional<Shape>& filter = graph[node.inputs[1]].shape;
  return input && filter && input->rank == window.rank + 2 && filter->rank == input->rank &&
         window.rank > 1 && (*input)[1] == 1 && (*filter)[0] == 1 && window.axes[0].before == 0 &&
         window.axes[0].after == 0;
}

// Elementwise work on input 0, with at most a constant for each channel.
bool works_by_channel(const Rewriter& graph, const Node& node) {
  const auto is_vector = [&](ValueId id) { return graph[id].is_fixed() && graph.rank(id) <= 1; };
  return has_trait(node.op, rt::kElementwise) &&
         std::all_of(node.inputs.begin() + 1, node.inputs.end(), is_vector);
}

ValueId emit_without_row(GraphBuilder& out, const Node& node, ValueId x) {
  std::vector<ValueId> inputs = node.inputs;
  inputs[0] = x;
  if (node.op != Op::Conv) {
    return out.emit_node(node.op, node.type, inputs, {out.dtype(node.outputs[0])}, node.params)[0];
  }
  auto params = node.params.as<rt::ConvParams>();
  rt::WindowParams& window = params.window;
  std::shift_left(std::begin(window.axes), std::end(window.axes), 1);
  window.axes[rt::kMaxWindowRank - 1] = {};
  --window.rank;
  inputs[1] = out.emit(Op::Squeeze, {inputs[1], out.ints({0})});
  return out.emit(Op::Conv, inputs, params);
}

}  // namespace

void drop_unit_conv_axis(Rewriter& graph, const Node& node) {
  if (node.inputs.empty() || node.outputs.empty() ||
      !is_unit_view(graph, node, node.inputs[0], node.outputs[0]))
    return;
  std::vector<const Node*> chain;  // from its end
  ValueId row = node.inputs[0];
  const Node* before = graph.producer(row);
  while (before != nullptr && graph.has_one_use(row) &&
         (convolves_one_row(graph, *before) || works_by_channel(graph, *before))) {
    chain.push_back(before);
    row = before->inputs[0];
    before = graph.producer(row);
  }
  if (std::ranges::count(chain, Op::Conv, &Node::op) == 0) return;

  const bool starts_with_view = before != nullptr && !before->inputs.empty() &&
                                is_unit_view(graph, *before, row, before->inputs[0]);
  // Convolutions that go on from others of more rows are better left as they are, to be chained.
  if (!starts_with_view && chain.size() > 1) return;
  ValueId x = starts_with_view ? before->inputs[0] : row;
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
    GraphBuilder out = graph.builder_at(node, **link);
    if (x == row) x = out.emit(Op::Squeeze, {row, out.ints({1})});
    x = emit_without_row(out, **link, x);
  }
  graph.replace(node, {x});
}

}  // namespace forge::compiler
