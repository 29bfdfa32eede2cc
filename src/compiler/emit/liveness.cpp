#include "compiler/emit/liveness.h"

#include <map>

namespace forge::compiler {

Releases find_releases(const Block& block, const std::vector<ValueId>& inherited) {
  const size_t end = block.nodes.size();
  std::map<ValueId, size_t> last_use;
  const auto use = [&](const std::vector<ValueId>& values, size_t position) {
    for (const ValueId id : values) {
      if (const auto own = last_use.find(id); own != last_use.end()) own->second = position;
    }
  };

  for (const ValueId param : block.params) last_use[param] = end;
  for (const ValueId id : inherited) last_use[id] = end;
  for (size_t position = 0; position < end; ++position) {
    const Node& node = block.nodes[position];
    use(node.inputs, position);
    for (const Block& outer : node.blocks) {
      for_each_block(outer, [&](const Block& inner) {
        for (const Node& inner_node : inner.nodes) use(inner_node.inputs, position);
        use(inner.results, position);
      });
    }
    for (const ValueId output : node.outputs) last_use[output] = position;
  }
  use(block.results, end);

  Releases releases{std::vector<std::vector<ValueId>>(end), {}};
  for (const auto& [id, position] : last_use) {
    (position == end ? releases.at_end : releases.after_node[position]).push_back(id);
  }
  return releases;
}

}  // namespace forge::compiler
