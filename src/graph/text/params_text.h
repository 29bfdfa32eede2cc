#pragma once

#include "graph/graph.h"
#include "graph/text/tokens.h"

// A node's attributes as text: {rank=2, axes=[{stride=1}], function=tanh}. What is left out is
// zero.
namespace forge {

// Empty if all are zero.
std::string print_params(Op op, const Params& params);

Params parse_params(Op op, Tokens& tokens);

// The type that picks a node's kernel, unless its text names another: that of the first input
// that the signature calls T, or else of input 0.
DType usual_kernel_type(const Graph& graph, const Node& node);

}  // namespace forge
