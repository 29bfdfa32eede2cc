#pragma once

#include <map>

#include "graph/graph.h"

namespace forge::compiler {

// Of a lowered graph, by their places, the inputs that are a decoder's caches. Each shape is that
// before the first token, in a batch of one.
std::map<size_t, Shape> empty_caches(const Graph& graph);

}  // namespace forge::compiler
