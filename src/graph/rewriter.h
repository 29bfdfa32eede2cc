#pragma once

#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "graph/builder.h"

namespace forge {

// One walk over a graph, in which a rule may give a value a better definition.
//
// Every value keeps its meaning and the old nodes stay in view until the walk ends, so no rule can
// spoil another's work. Nodes that are then unused are left for simplify() to remove.
class Rewriter {
 public:
  using Rule = std::function<void(Rewriter&, const Node&)>;

  // Calls the rule on each node, in order within each block. True if it replaced any.
  // A loop or branch with a replaced node inside waits for the next walk, as it is not whole yet.
  static bool apply(Graph& graph, const Rule& rule);

  const Graph& graph() const { return graph_; }
  const Value& operator[](ValueId id) const { return graph_[id]; }
  // -1 if it is unknown.
  int rank(ValueId id) const { return graph_[id].shape ? graph_[id].shape->rank : -1; }

  // Null unless a node in the current block computes the value.
  const Node* producer(ValueId id) const;
  // Null unless a node with that op, in the current block, computes the value.
  const Node* producer(ValueId id, Op op) const;
  // Null unless the value's one use in the whole graph is as an input of an unclaimed node here.
  const Node* sole_consumer(ValueId id) const;
  int use_count(ValueId id) const { return uses_[id]; }
  bool has_one_use(ValueId id) const { return uses_[id] == 1; }
  bool is_claimed(const Node& node) const { return claimed_[index_of(node)]; }
  void claim(const Node& node) { claimed_[index_of(node)] = true; }

  // Emits nodes that run where `place` did. Their messages name the model's node behind `named`.
  GraphBuilder builder_at(const Node& place, const Node& named);
  // Drops the node, whose outputs are from now on these values.
  void replace(const Node& node, const std::vector<ValueId>& values);

 private:
  explicit Rewriter(Graph& graph);
  void walk(Block& block, const Rule& rule);
  void index(const Block& block, bool is_current);
  void substitute(std::vector<ValueId>& values) const;
  size_t index_of(const Node& node) const { return &node - nodes_; }

  Graph& graph_;
  std::vector<int> uses_;
  std::unordered_map<ValueId, ValueId> replacements_;
  std::unordered_set<const Block*> changed_;  // also those around a block that has changed
  // Of the current block.
  const Node* nodes_ = nullptr;
  std::vector<const Node*> producers_;  // by value
  std::vector<const Node*> consumers_;
  std::vector<bool> claimed_;
  std::vector<std::vector<Node>> inserted_;
};

}  // namespace forge
