#include "graph/graph.h"

namespace forge {

Params Params::text(std::string characters) {
  Params params;
  params.bytes_ = std::move(characters);
  return params;
}

ValueId Graph::add_value(DType dtype, std::optional<Shape> shape) {
  values.push_back({dtype, shape, std::nullopt});
  return static_cast<ValueId>(values.size() - 1);
}

ValueId Graph::add_constant(Array array) {
  const ValueId id = add_value(array.dtype(), array.shape());
  values[id].constant = std::move(array);
  return id;
}

std::vector<int> count_uses(const Graph& graph) {
  std::vector<int> uses(graph.values.size());
  const auto count = [&](const Block& block) {
    for (const Node& node : block.nodes) {
      for (const ValueId input : node.inputs) ++uses[input];
    }
    for (const ValueId result : block.results) ++uses[result];
  };
  for_each_block(graph.prepare, count);
  for_each_block(graph.main, count);
  return uses;
}

}  // namespace forge
