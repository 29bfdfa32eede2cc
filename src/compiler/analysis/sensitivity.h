#pragma once

#include "graph/graph.h"

namespace forge::compiler {

// Sets Value::shows_rounding on the values whose last bits can show in a model's outputs, because
// they reach an op that magnifies them: a cast to an integer, a comparison, a square root, a
// division and the like. A rewrite that rounds differently must leave those values alone.
//
// The search goes back from such ops, and ends at a layer with trained weights, whose sums are
// not exact in any runtime. So a classifier's ArgMax affects only its last layer.
void mark_sensitive_values(Graph& graph);

}  // namespace forge::compiler
