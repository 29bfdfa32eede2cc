#pragma once

#include <map>
#include <set>

#include "import/tensorflow/format/body.h"

namespace forge::tensorflow {

inline bool is_switch_op(std::string_view op) {
  return op == "Switch" || op == "_SwitchN";
}

// A TF1 while loop: the nodes around one frame.
struct Loop {
  struct Variable {
    int merge;
    Edge first;  // from its Enter
    Edge next;   // into its NextIteration
  };
  std::vector<int> enters;
  std::vector<Variable> variables;
  std::vector<std::pair<int, size_t>> exits;  // each Exit, and the variable that it gives
  Edge condition;
  std::vector<int> dependencies;  // outside the loop
};

// A TF1 conditional: Merge nodes that choose by one predicate and share work.
struct Conditional {
  struct Result {
    int merge;
    std::vector<int> input_for_value;  // of the predicate: false and true, or an index
  };
  Edge predicate;
  std::vector<Result> results;
  std::vector<int> dependencies;  // outside both branches
};

// Finds the part of a body that some nodes need, and the loops and conditionals that TF1 spells
// there with Enter, Exit, Switch and Merge. Each of those then counts as one node.
//
// A node's guard is the set of predicate values under which it runs: a Switch adds one, and a
// Merge of all values removes it. So a Switch need only pass its input on: the nodes that carry
// its value in their guards are imported inside the branch.
class Structure {
 public:
  // Nothing is needed for the sake of a fed edge.
  Structure(const Body& body, const std::vector<Edge>& roots, std::set<Edge> fed);

  // In the file's order.
  const std::vector<int>& needed() const { return needed_; }
  // The nodes that must be imported for these edges to have values.
  std::vector<int> sources(const std::vector<Edge>& edges) const;
  std::vector<int> dependencies(int node) const;

  // Null unless the node is an Exit of a whole loop.
  const Loop* loop_of(int exit) const;
  // Null unless the node is a Merge that chooses by a predicate.
  const Conditional* conditional_of(int merge) const;

 private:
  using Guard = std::set<std::pair<Edge, int>>;

  bool is_fed(Edge edge) const;
  void find_needed(const std::vector<Edge>& roots);
  void find_loops();
  bool is_loop_switch(int node) const;

  void find_conditionals();
  Guard guard_of(Edge edge) const;
  Guard merge_guards(int merge, std::map<Edge, std::vector<Conditional::Result>>& by_predicate);
  void group_merges(Edge predicate, const std::vector<Conditional::Result>& merges);
  std::vector<int> plain_dependencies(int node) const;

  const Body& body_;
  std::set<Edge> fed_;
  std::vector<int> needed_;
  std::map<std::string, Loop> loops_;  // by frame name
  std::unordered_map<int, const Loop*> loop_of_exit_;
  std::unordered_map<int, Guard> guards_;
  std::map<int, Conditional> conditionals_;  // by one of their merges
  std::unordered_map<int, const Conditional*> conditional_of_merge_;
};

// Throws std::length_error for loops and conditionals that lie deeper than a Program allows.
void check_nesting(size_t depth);

}  // namespace forge::tensorflow
