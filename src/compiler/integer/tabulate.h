#pragma once

#include "graph/graph.h"

namespace forge::compiler {

constexpr Dim kByteValues = 256;

// Every value of a one-byte type, in the order of a Lookup's table.
Array every_byte(DType dtype);

// What a node's one output is for those inputs, by its reference kernel. None if that fails.
std::optional<Array> evaluate_on(const Graph& graph, const Node& node,
                                 const std::vector<Array>& inputs);

}  // namespace forge::compiler
