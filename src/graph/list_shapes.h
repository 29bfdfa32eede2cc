#pragma once

#include "graph/graph.h"

// Shape inference for the ops on lists. It mirrors the checks that their kernels make.
namespace forge {

// What holds of both.
ListShape common_list_shape(const ListShape& a, const ListShape& b);

// For a node whose output is a list.
ListShape infer_list(const Graph& graph, const Node& node);

// For a ListGet, a ListStack, a ListGather or a ListConcat: the shape of output 0.
std::optional<Shape> infer_items(const Graph& graph, const Node& node);

// One about which nothing is known, for a value that has no entry.
ListShape list_shape_of(const Graph& graph, ValueId list);

}  // namespace forge
