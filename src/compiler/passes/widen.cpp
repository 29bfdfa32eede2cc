#include <utility>

#include "compiler/passes.h"
#include "graph/builder.h"
#include "graph/kernel_registry.h"

namespace forge::compiler {
namespace {

DType wider_type(DType type) {
  switch (type) {
    case DType::f16:
    case DType::bf16:
      return DType::f32;
    case DType::i8:
    case DType::i16:
    case DType::u8:
    case DType::u16:
      return DType::i32;
    case DType::u32:
      return DType::i64;
    default:
      return DType::invalid;
  }
}

void widen_node(Graph& graph, Node node, DType wide, std::vector<Node>& nodes) {
  GraphBuilder out(graph, nodes, node.origin);
  const DType narrow = std::exchange(node.type, wide);
  for (ValueId& input : node.inputs) {
    if (graph[input].dtype == narrow) input = out.cast(input, wide);
  }

  // Every result is narrowed, as in TensorFlow: a comparison further on may depend on the rounding.
  std::vector<std::pair<ValueId, ValueId>> narrowings;
  for (ValueId& output : node.outputs) {
    if (graph[output].dtype != narrow) continue;
    narrowings.emplace_back(output, graph.add_value(wide));
    output = narrowings.back().second;
  }
  out.append(std::move(node));
  for (const auto& [output, wide_output] : narrowings) {
    out.cast(wide_output, narrow);
    nodes.back().outputs = {output};
  }
}

}  // namespace

void widen(Graph& graph) {
  for_each_block(graph.main, [&](Block& block) {
    std::vector<Node> nodes;
    for (Node& node : block.nodes) {
      const DType wide = wider_type(node.type);
      if (wide != DType::invalid && kernel_of(node) == nullptr && find_kernel(node.op, wide)) {
        widen_node(graph, std::move(node), wide, nodes);
      } else {
        nodes.push_back(std::move(node));
      }
    }
    block.nodes = std::move(nodes);
  });
}

}  // namespace forge::compiler
