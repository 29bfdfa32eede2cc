#include "compiler/rewriter.h"

namespace forge::compiler {

bool Rewriter::apply(Graph& graph, const Rule& rule) {
  Rewriter rewriter(graph);
  for_each_block(graph.main, [&](Block& block) { rewriter.walk(block, rule); });
  for_each_block(graph.main, [&](Block& block) {
    for (Node& node : block.nodes) rewriter.substitute(node.inputs);
    rewriter.substitute(block.results);
  });
  return !rewriter.replacements_.empty();
}

void Rewriter::walk(Block& block, const Rule& rule) {
  nodes_ = block.nodes.data();
  producers_.clear();
  consumers_.clear();
  claimed_.assign(block.nodes.size(), false);
  inserted_.assign(block.nodes.size(), {});
  for (const Node& node : block.nodes) {
    for (const ValueId input : node.inputs) consumers_[input] = &node;
    for (const ValueId output : node.outputs) producers_[output] = &node;
  }
  for (const Node& node : block.nodes) rule(*this, node);

  std::vector<Node> nodes;
  for (Node& node : block.nodes) {
    for (Node& added : inserted_[index_of(node)]) nodes.push_back(std::move(added));
    const bool replaced = !node.outputs.empty() && replacements_.contains(node.outputs[0]);
    if (!replaced) nodes.push_back(std::move(node));
  }
  block.nodes = std::move(nodes);
}

void Rewriter::substitute(std::vector<ValueId>& values) const {
  for (ValueId& value : values) {
    while (replacements_.contains(value)) value = replacements_.at(value);
  }
}

const Node* Rewriter::producer(ValueId id) const {
  const auto found = producers_.find(id);
  return found != producers_.end() ? found->second : nullptr;
}

const Node* Rewriter::producer(ValueId id, std::string_view op) const {
  const Node* node = producer(id);
  return node != nullptr && node->op == op ? node : nullptr;
}

const Node* Rewriter::sole_consumer(ValueId id) const {
  const auto found = consumers_.find(id);
  if (found == consumers_.end() || !has_one_use(id)) return nullptr;
  return claimed_[index_of(*found->second)] ? nullptr : found->second;
}

Emitter Rewriter::emitter_at(const Node& place, const Node& named) {
  return {graph_, inserted_[index_of(place)], named.origin};
}

void Rewriter::replace(const Node& node, const std::vector<ValueId>& values) {
  for (size_t i = 0; i < values.size(); ++i) replacements_[node.outputs[i]] = values[i];
}

}  // namespace forge::compiler
