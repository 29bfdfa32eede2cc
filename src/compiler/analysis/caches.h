#pragma once

#include <map>

#include "graph/graph.h"

namespace forge::compiler {

// Whether a lowered graph is a decoder's, with a cache among its inputs or its state.
bool has_growing_cache(const Graph& graph);

// The rows of the embedding table that this input indexes, if there is one.
std::optional<Dim> vocabulary_size(const Graph& graph, ValueId input);

// Of a lowered graph, by their places, the inputs that are a decoder's caches. Each shape is that
// before the first token, in a batch of one.
std::map<size_t, Shape> empty_caches(const Graph& graph);

}  // namespace forge::compiler
