#include <unordered_map>
#include <utility>

#include "compiler/catalogue.h"
#include "compiler/passes.h"
#include "graph/emitter.h"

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

class Widener {
 public:
  explicit Widener(Graph& graph) : graph_(graph) {}

  void widen_block(Block& block) {
    std::vector<Node> nodes;
    for (Node& node : block.nodes) {
      for (Block& inner : node.blocks) widen_block(inner);
      const DType wide = wider_type(node.type);
      if (wide != DType::invalid && kernel_of(node) == nullptr && find_kernel(node.op, wide)) {
        widen_node(std::move(node), wide, nodes);
      } else {
        nodes.push_back(std::move(node));
      }
    }
    block.nodes = std::move(nodes);
  }

 private:
  void widen_node(Node node, DType wide, std::vector<Node>& nodes) {
    Emitter emitter(graph_, nodes, node.origin);
    const DType narrow = std::exchange(node.type, wide);
    for (ValueId& input : node.inputs) {
      if (graph_[input].dtype != narrow) continue;
      const auto unrounded = unrounded_.find(input);
      input = unrounded != unrounded_.end() ? unrounded->second : emitter.cast(input, wide);
    }

    std::vector<std::pair<ValueId, ValueId>> narrowings;
    for (ValueId& output : node.outputs) {
      if (graph_[output].dtype != narrow) continue;
      narrowings.emplace_back(output, graph_.add_value(wide));
      output = narrowings.back().second;
    }
    emitter.append(std::move(node));
    for (const auto& [output, wide_output] : narrowings) {
      emitter.cast(wide_output, narrow);
      nodes.back().outputs = {output};
      if (is_float(narrow)) unrounded_[output] = wide_output;
    }
  }

  Graph& graph_;
  // A chain of 16-bit float ops stays in float32 throughout. Integers wrap after every op.
  std::unordered_map<ValueId, ValueId> unrounded_;
};

}  // namespace

void widen(Graph& graph) {
  Widener(graph).widen_block(graph.main);
}

}  // namespace forge::compiler
