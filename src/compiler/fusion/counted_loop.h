#pragma once

#include <unordered_set>

#include "graph/rewriter.h"

namespace forge::compiler {

// A While whose trip count is known when it starts. This computes ahead of the loop those of
// its values that do not depend on its state. Each method emits what it needs, once.
class CountedLoop {
 public:
  CountedLoop(const Rewriter& graph, const Node& loop, GraphBuilder& out);

  // An int32, which is negative for none. There is no such value if the loop is not counted, or
  // has effects. The other methods need it.
  std::optional<ValueId> trip_count() const { return trip_count_; }
  // Whether it is a parameter that holds the number of the iteration, from 0.
  bool is_counter(ValueId id) const { return counters_.contains(id); }
  // Null unless a node of the loop computes the value.
  const Node* producer(ValueId id) const;

  // The value, if it is the same in each iteration.
  std::optional<ValueId> fixed(ValueId id);
  // What it is in each iteration, along a new first axis.
  std::optional<ValueId> sequence(ValueId id);

 private:
  using Memo = std::unordered_map<ValueId, std::optional<ValueId>>;

  void find_counters(const Node& loop);
  std::optional<ValueId> trip_count_of(ValueId condition);
  ValueId rows_like(ValueId tensor, ValueId item);
  std::optional<ValueId> sequence_from(const Node& node);
  std::optional<ValueId> elementwise_sequence(const Node& node);

  const Rewriter& graph_;
  GraphBuilder& out_;
  std::unordered_map<ValueId, const Node*> producers_;
  std::unordered_set<ValueId> counters_;
  std::optional<ValueId> trip_count_;
  Memo fixed_;
  Memo sequences_;
};

}  // namespace forge::compiler
