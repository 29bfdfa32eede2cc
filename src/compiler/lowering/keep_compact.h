#pragma once

#include "graph/graph.h"

// Weights that a model's file holds in few bits stay so in memory. None of them changes.
namespace forge::compiler {

// Of a graph that has not been lowered, as that turns them into float32.
bool has_float16_weights(const Graph& graph);

// These two take a lowered graph. The first stores as float16 the weights that lose nothing by it.
void keep_float16_weights(Graph& graph);
// Has layers read the integers that the prepare block would dequantize for them.
void keep_integer_weights(Graph& graph);

}  // namespace forge::compiler
