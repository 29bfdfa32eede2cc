// Squeeze-and-excite scales each channel of an image by a gate, and a 1x1 convolution follows.
// With one image, the gates can scale the rows of its weights instead, which are often far fewer.
#include "compiler/analysis/trained_weights.h"
#include "compiler/passes.h"
#include "graph/rewriter.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

// A row of packed weights costs this much more to scale than as many elements of an image.
constexpr Dim kCostOfWeight = 3;

void fold_gate(Rewriter& graph, const Node& node) {
  if (node.op != Op::PackedConv) return;
  const Node* gated = graph.producer(node.inputs[0], Op::Mul);
  const std::optional<Shape>& image = graph[node.inputs[0]].shape;
  const std::optional<Shape>& panels = graph[node.inputs[1]].shape;
  if (gated == nullptr || !graph.has_one_use(node.inputs[0]) || !image || !image->is_known() ||
      !graph[node.inputs[1]].is_fixed()) {
    return;
  }
  // The weights have one row for each channel if there is one kernel position and one group.
  const Dim channels = image->back();
  if (node.params.as<rt::ConvParams>().packed.k != channels || (*panels)[1] != channels ||
      panels->count() * kCostOfWeight > image->count()) {
    return;
  }
  // The products would round differently.
  if (!are_trained_panels(graph[node.inputs[1]])) return;
  for (int i = 0; i < 2; ++i) {
    const std::optional<Shape>& gates = graph[gated->inputs[i]].shape;
    if (!gates || gates->rank == 0 || gates->back() != channels || gates->count() != channels ||
        graph[gated->inputs[1 - i]].shape != image) {
      continue;
    }
    GraphBuilder scale = graph.builder_at(node, *gated);
    std::vector<ValueId> inputs = node.inputs;
    inputs[0] = gated->inputs[1 - i];
    inputs[1] = scale.emit(Op::Mul, {inputs[1], scale.reshape(gated->inputs[i], {channels, 1})});
    return graph.replace(node, {graph.builder_at(node, node).emit(node.op, inputs, node.params)});
  }
}

}  // namespace

void fold_gates(Graph& graph) {
  if (Rewriter::apply(graph, fold_gate)) simplify(graph);
}

}  // namespace forge::compiler
