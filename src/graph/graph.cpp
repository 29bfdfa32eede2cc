#include "graph/graph.h"

#include "graph/sizes.h"

namespace forge {

ValueId Graph::add_value(DType dtype, std::optional<Shape> shape) {
  values.push_back({dtype, shape, std::nullopt});
  return static_cast<ValueId>(values.size() - 1);
}

ValueId Graph::add_constant(Array array) {
  const ValueId id = add_value(array.dtype(), array.shape());
  values[id].constant = std::move(array);
  return id;
}

ValueId Graph::add_input(std::string name, DType dtype, const std::optional<Shape>& shape) {
  input_names.push_back(std::move(name));
  return main.params.emplace_back(add_value(dtype, shape ? name_free_dims(*this, *shape) : shape));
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
