#include <algorithm>
#include <utility>

#include "compiler/passes.h"

namespace forge::compiler {
namespace {

class Hoister {
 public:
  explicit Hoister(Graph& graph) : graph_(graph) {
    for (const Value& value : graph.values) prepared_.push_back(value.is_prepared);
    // What an earlier call has moved.
    for (const ValueId id : std::exchange(graph.prepare.results, {})) prepared_[id] = true;
  }

  void run() {
    hoist_from(graph_.main);
    std::vector<bool> used(graph_.values.size());
    for_each_block(graph_.main, [&](const Block& block) {
      for (const Node& node : block.nodes) {
        for (const ValueId input : node.inputs) used[input] = true;
      }
      for (const ValueId result : block.results) used[result] = true;
    });
    for (ValueId id = 0; id < used.size(); ++id) {
      if (used[id] && prepared_[id]) graph_.prepare.results.push_back(id);
    }
  }

 private:
  void hoist_from(Block& block) {
    std::vector<Node> kept;
    for (Node& node : block.nodes) {
      for (Block& inner : node.blocks) hoist_from(inner);
      if (!can_prepare(node, &block == &graph_.main)) {
        kept.push_back(std::move(node));
        continue;
      }
      for (const ValueId output : node.outputs) prepared_[output] = true;
      graph_.prepare.nodes.push_back(std::move(node));
    }
    block.nodes = std::move(kept);
  }

  bool can_prepare(const Node& node, bool always_runs) const {
    const auto is_fixed = [&](ValueId id) { return prepared_[id] || graph_[id].constant; };
    const auto is_list = [&](ValueId id) { return graph_[id].dtype == DType::list; };
    if (has_trait(node.op, rt::kEffect) || !std::ranges::all_of(node.inputs, is_fixed) ||
        std::ranges::any_of(node.outputs, is_list)) {
      return false;
    }
    return always_runs || cannot_fail(node);
  }

  // An inner block may never run. Its node is safe to run if its shapes have been checked, and no
  // input can be a bad index or divisor.
  bool cannot_fail(const Node& node) const {
    const size_t count = node.inputs.size();
    for (size_t i = 0; i < count; ++i) {
      const Value& input = graph_[node.inputs[i]];
      const bool is_checked = input.constant && shape_rule_reads(node.op, i, count);
      if (!is_float(input.dtype) && !is_checked) return false;
    }
    return std::ranges::all_of(
        node.outputs, [&](ValueId id) { return graph_[id].shape && graph_[id].shape->is_known(); });
  }

  Graph& graph_;
  std::vector<bool> prepared_;
};

}  // namespace

void hoist(Graph& graph) {
  Hoister(graph).run();
}

}  // namespace forge::compiler
