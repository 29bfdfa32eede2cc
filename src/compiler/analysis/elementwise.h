#pragma once

#include "graph/graph.h"
#include "runtime/params/fused_elementwise_params.h"

namespace forge::compiler {

// A node as a Formula or a cell computes it.
struct Call {
  rt::Function function;
  std::vector<ValueId> operands;
};

// None unless the node is float32 arithmetic or an activation that has an Operation. That
// takes and gives 0 and 1 where the node has bools.
std::optional<Call> as_call(const Graph& graph, const Node& node);

// The one element of a float32 constant.
std::optional<float> single_float(const Value& value);

}  // namespace forge::compiler
