#include "compiler/analysis/caches.h"

#include <algorithm>
#include <set>

namespace forge::compiler {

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
