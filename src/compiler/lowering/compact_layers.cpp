#include "compiler/lowering/compact_layers.h"

#include <algorithm>

#include "compiler/passes.h"
#include "graph/builder.h"
#include "runtime/microkernels/panels.h"
#include "runtime/params/array_params.h"
#include "runtime/params/fused_elementwise_params.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

// Winograd's method does not repay transforming the filter for so few pixels.
constexpr Dim kMaxDirectPixels = 64;

bool gathers_rows(const Graph& graph, const Node& node) {
  if (node.op != Op::Gather || node.params.as<rt::GatherParams>().batch_dims != 0) return false;
  const Value& table = graph[node.inputs[0]];
  const std::optional<Array>& axis = graph[node.inputs[2]].constant;
  return table.dtype == DType::f32 && table.shape && table.shape->rank == 2 &&
         table.shape->is_known() && (*table.shape)[0] <= INT32_MAX &&
         (*table.shape)[1] <= INT32_MAX && axis && axis->count() == 1 &&
         (axis->number(0) == 0 || axis->number(0) == -2);
}

bool is_direct_conv(const Graph& graph, const Node& node) {
  if (!is_one_of(node.op, {Op::PackedConv, Op::WinogradConv})) return false;
  const std::optional<Shape>& input = graph[node.inputs[0]].shape;
  if (!input || input->back() != node.params.as<rt::ConvParams>().packed.k) return false;
  const Dim pixels = input->count(1, input->rank - 1);
  return node.op == Op::PackedConv || (rt::is_known(pixels) && pixels <= kMaxDirectPixels);
}

class CompactLayers {
 public:
  CompactLayers(Graph& graph, const std::map<ValueId, Array>& compact) : graph_(graph) {
    for (const auto& [id, bytes] : compact) {
      bytes_of_[id] = graph.add_constant(bytes);
      graph[id].constant.reset();
      graph[id].is_prepared = false;
    }
    const auto is_replaced = [&](ValueId id) { return compact.contains(id); };
    std::erase_if(graph.prepare.results, is_replaced);
    std::erase_if(graph.prepare.nodes,
                  [&](const Node& node) { return std::ranges::any_of(node.outputs, is_replaced); });
  }

  void run() {
    for_each_block(graph_.main, [&](Block& block) {
      for (Node& node : block.nodes) read_in_place(node);
    });
    widen_for_the_rest(graph_.main);
  }

 private:
  void read_in_place(Node& node) {
    if (is_one_of(node.op, {Op::PackedMatMul, Op::ActivatedMatMul})) {
      use_bytes(node, 1, Op::CompactMatMul);
    } else if (is_direct_conv(graph_, node)) {
      use_bytes(node, 1, Op::CompactConv);
    } else if (node.op == Op::Recurrence) {
      const auto [states, sequences, fixed] = node.params.as<rt::RecurrenceParams>();
      const size_t first = rt::RecurrenceParams::kFirstState + states + sequences + fixed;
      for (size_t i = first; i < node.inputs.size(); ++i) use_bytes(node, i, Op::CompactRecurrence);
    } else if (gathers_rows(graph_, node) && bytes_of_.contains(node.inputs[0])) {
      const Shape& table = *graph_[node.inputs[0]].shape;
      node.params =
          rt::PackedSize{static_cast<int32_t>(table[1]), static_cast<int32_t>(table[0]), 0};
      node.inputs.pop_back();
      use_bytes(node, 0, Op::CompactGather);
    }
  }

  void use_bytes(Node& node, size_t input, Op op) const {
    const auto bytes = bytes_of_.find(node.inputs[input]);
    if (bytes == bytes_of_.end()) return;
    node.inputs[input] = bytes->second;
    node.op = op;
  }

  // As late as can be, but outside any loop.
  void widen_for_the_rest(Block& block) {
    std::vector<Node> nodes;
    for (Node& node : block.nodes) {
      GraphBuilder out(graph_, nodes, node.origin);
      widen(out, node.inputs);
      if (node.op == Op::Case && node.type == DType::f16) widen_in_fallback(out, node.blocks[1]);
      for (const Block& outer : node.blocks) {
        for_each_block(outer, [&](const Block& inner) {
          for (const Node& inner_node : inner.nodes) widen(out, inner_node.inputs);
          widen(out, inner.results);
        });
      }
      nodes.push_back(std::move(node));
    }
    block.nodes = std::move(nodes);
  }

  // That block seldom runs, so it widens the weights that nothing else needs by itself.
  void widen_in_fallback(GraphBuilder& out, Block& block) {
    std::vector<int> other_uses = count_uses(graph_);
    for (const Node& node : block.nodes) {
      for (const ValueId id : node.inputs) --other_uses[id];
    }
    for (const Node& node : block.nodes) {
      for (const ValueId id : node.inputs) {
        if (other_uses[id] > 0) widen(out, {id});
      }
    }
    widen_for_the_rest(block);
  }

  void widen(GraphBuilder& out, const std::vector<ValueId>& values) {
    for (const ValueId id : values) {
      if (!bytes_of_.contains(id) || !widened_.insert(id).second) continue;
      const Shape& panels = *graph_[id].shape;
      const rt::PackedSize size{static_cast<int32_t>(panels[1]),
                                static_cast<int32_t>(panels[0] * rt::kPanel), 0};
      out.emit_node(Op::WidenWeights, DType::f32, {bytes_of_.at(id)}, {DType::f32}, size);
      out.nodes().back().outputs = {id};
    }
  }

  Graph& graph_;
  std::map<ValueId, ValueId> bytes_of_;
  std::set<ValueId> widened_;
};

}  // namespace

std::set<ValueId> find_tables(const Graph& graph) {
  std::map<ValueId, int> gathers;
  for_each_block(graph.main, [&](const Block& block) {
    for (const Node& node : block.nodes) {
      if (gathers_rows(graph, node)) ++gathers[node.inputs[0]];
    }
  });
  std::vector<int> uses = count_uses(graph);
  for (const ValueId id : graph.prepare.results) --uses[id];
  std::set<ValueId> tables;
  for (const auto& [id, count] : gathers) {
    if (count == uses[id] && std::ranges::count(graph.variables, id) == 0) tables.insert(id);
  }
  return tables;
}

bool serves_runs_alone(const Graph& graph, ValueId id) {
  const auto takes_it = [&](const Node& node) { return std::ranges::count(node.inputs, id) > 0; };
  return std::ranges::none_of(graph.prepare.nodes, takes_it) &&
         std::ranges::count(graph.main.results, id) == 0;
}

void read_in_place(Graph& graph, const std::map<ValueId, Array>& compact) {
  if (compact.empty()) return;
  CompactLayers(graph, compact).run();
  prune(graph);
  hoist(graph);
}

}  // namespace forge::compiler
