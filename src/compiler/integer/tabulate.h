#pragma once

#include "graph/graph.h"

namespace forge::compiler {

constexpr Dim kByteValues = 256;

// Every value of a one-byte type, in the order of a Lookup's table.
Array every_byte(DType dtype);

// What a node's one output is for those inputs, by its reference kernel. None if that fails.
std::optional<Array> run_reference(const Graph& graph, const Node& node,
                                   const std::vector<Array>& inputs);

// The same on every host, as it calls the maths library only in float64.
std::optional<Array> evaluate_on(const Graph& graph, const Node& node,
                                 const std::vector<Array>& inputs);

// The same for the node's own inputs. None unless they are constants.
std::optional<Array> evaluate_constants(const Graph& graph, const Node& node);

}  // namespace forge::compiler
