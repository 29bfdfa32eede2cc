#include "compiler/analysis/caches.h"

#include <algorithm>
#include <set>

namespace forge::compiler {

bool has_growing_cache(const Graph& graph) {
  const auto grows = [](const Node& node) {
    return is_one_of(node.op, {Op::GrowCache, Op::AppendToCache});
  };
  bool found = false;
  for_each_block(graph.main, [&](const Block& block) {
    found = found || std::ranges::any_of(block.nodes, grows);
  });
  return found;
}

std::optional<Dim> vocabulary_size(const Graph& graph, ValueId input) {
  std::set<ValueId> tokens = {input};
  for (const Node& node : graph.main.nodes) {
    if (node.op == Op::Gather && tokens.contains(node.inputs[1])) {
      const std::optional<Array>& table = graph[node.inputs[0]].constant;
      if (table && table->shape().rank == 2 && table->count() > 0) return table->shape()[0];
    }
    // ONNX's Gather first selects between an index and the same from the end.
    const bool passes_on =
        is_one_of(node.op, {Op::Reshape, Op::CastTo_i32, Op::CastTo_i64, Op::SelectV2});
    if (passes_on && tokens.contains(node.inputs[node.op == Op::SelectV2 ? 2 : 0])) {
      tokens.insert(node.outputs[0]);
    }
  }
  return std::nullopt;
}

std::map<size_t, Shape> empty_caches(const Graph& graph) {
  // A dynamic size keeps its name through the casts and transposes before the GrowCache.
  std::set<Dim> growing;
  for_each_block(graph.main, [&](const Block& block) {
    for (const Node& node : block.nodes) {
      if (node.op != Op::GrowCache) continue;
      const Shape& past = *graph[node.inputs[0]].shape;
      const auto axis = static_cast<int>(graph[node.inputs[2]].constant->number(0));
      growing.insert(past[(axis + past.rank) % past.rank]);
    }
  });
  const auto grows = [&](Dim size) { return size < rt::kFreeDim && growing.contains(size); };
  std::map<size_t, Shape> caches;
  for (size_t i = 0; i < graph.main.params.size(); ++i) {
    std::optional<Shape> shape = graph[graph.main.params[i]].shape;
    if (!shape || std::ranges::none_of(*shape, grows)) continue;
    for (Dim& size : std::span(shape->dims, shape->rank)) {
      if (!rt::is_known(size)) size = grows(size) ? 0 : 1;
    }
    caches[i] = *shape;
  }
  return caches;
}

}  // namespace forge::compiler
