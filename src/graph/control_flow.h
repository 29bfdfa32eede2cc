#pragma once

#include "graph/builder.h"

// Builds the nodes that hold blocks. Node::blocks says what those mean.
namespace forge {

class CaseBuilder {
 public:
  // The int32 `selector` picks a branch, the last if it is out of range.
  CaseBuilder(GraphBuilder& at, ValueId selector, size_t branch_count);

  GraphBuilder branch(size_t i);
  // From one value for each branch. It has the type of the first that has any.
  ValueId add_output(const std::vector<ValueId>& results);
  // Appends the node. The outputs then have the shapes on which the branches agree.
  void finish();

 private:
  GraphBuilder& at_;
  Node node_;
};

// While the blocks are built, the loop's variables have types but no shapes, as an iteration may
// change those.
class WhileBuilder {
 public:
  WhileBuilder(GraphBuilder& at, const std::vector<ValueId>& first_values);

  GraphBuilder condition();
  const std::vector<ValueId>& condition_variables() const { return node_.blocks[0].params; }
  GraphBuilder body();
  const std::vector<ValueId>& body_variables() const { return node_.blocks[1].params; }

  // Appends the node, and gives the variables' last values. They, and the values in the blocks,
  // then have the shapes that hold in every iteration.
  std::vector<ValueId> finish(ValueId goes_on, std::vector<ValueId> next_values);

 private:
  GraphBuilder& at_;
  Node node_;
};

}  // namespace forge
