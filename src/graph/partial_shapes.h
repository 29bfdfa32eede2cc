#pragma once

#include "graph/graph.h"

namespace forge {

// What is known of the shapes of a node's outputs when its shape rule cannot be called, because
// they depend on data that only a run has. It is empty if not even the ranks are known.
std::vector<Shape> partial_shapes(const Graph& graph, const Node& node);

}  // namespace forge
