#pragma once

#include <set>
#include <span>
#include <string>

#include "graph/graph.h"

namespace forge::compiler {

// Whether it is a packed layer with one of those names that has a float16 form.
bool is_half_layer(const Graph& graph, const Node& node, const std::set<std::string>& layers);

// A block that computes `results` as the packed nodes do, with values of its own. The named layers
// compute in float16, and so do the pools, elementwise ops and moves between them.
Block write_half_block(Graph& graph, std::span<const Node> nodes,
                       const std::vector<ValueId>& results, const std::set<std::string>& layers);

// The same, but all in float32.
Block write_float_block(Graph& graph, std::span<const Node> nodes,
                        const std::vector<ValueId>& results);

}  // namespace forge::compiler
