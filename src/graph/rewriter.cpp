#include "graph/rewriter.h"

#include <algorithm>

namespace forge {

bool Rewriter::apply(Graph& graph, const Rule& rule) {
  Rewriter rewriter(graph);
  for_each_block(graph.main, [&](Block& block) { rewriter.walk(block, rule); });
  for_each_block(graph.main, [&](Block& block) {
    for (Node& node : block.nodes) rewriter.substitute(node.inputs);
    rewriter.substitute(block.results);
  });
  return !rewriter.replacements_.empty();
}

Rewriter::Rewriter(Graph& graph) : graph_(graph), uses_(count_uses(graph)) {}

void Rewriter::index(const Block& block, bool is_current) {
  producers_.resize(graph_.values.size());
  consumers_.resize(graph_.values.size());
  for (const Node& node : block.nodes) {
    const Node* entry = is_current ? &node : nullptr;
    for (const ValueId input : node.inputs) consumers_[input] = entry;
    for (const ValueId output : node.outputs) producers_[output] = entry;
  }
}

void Rewriter::walk(Block& block, const Rule& rule) {
  nodes_ = block.nodes.data();
  claimed_.assign(block.nodes.size(), false);
  inserted_.assign(block.nodes.size(), {});
  index(block, true);
  const size_t replaced_before = replacements_.size();
  for (const Node& node : block.nodes) {
    const auto has_changed = [&](const Block& inner) { return changed_.contains(&inner); };
    if (std::ranges::any_of(node.blocks, has_changed)) {
      changed_.insert(&block);
    } else {
      rule(*this, node);
    }
  }
  if (replacements_.size() != replaced_before) changed_.insert(&block);
  index(block, false);

  std::vector<Node> nodes;
  nodes.reserve(block.nodes.size());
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
  return id < producers_.size() ? producers_[id] : nullptr;
}

const Node* Rewriter::producer(ValueId id, Op op) const {
  const Node* node = producer(id);
  return node != nullptr && node->op == op ? node : nullptr;
}

const Node* Rewriter::sole_consumer(ValueId id) const {
  const Node* consumer = id < consumers_.size() ? consumers_[id] : nullptr;
  return consumer != nullptr && has_one_use(id) && !is_claimed(*consumer) ? consumer : nullptr;
}

GraphBuilder Rewriter::builder_at(const Node& place, const Node& named) {
  return {graph_, inserted_[index_of(place)], named.origin};
}

void Rewriter::replace(const Node& node, const std::vector<ValueId>& values) {
  for (size_t i = 0; i < values.size(); ++i) replacements_[node.outputs[i]] = values[i];
}

}  // namespace forge
