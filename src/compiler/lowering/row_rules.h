#pragma once

#include "graph/graph.h"
#include "runtime/params/band_params.h"

namespace forge::compiler {

// How a lowered node may run on a band of rows. The session checks the rule against the shapes.
rt::RowRule row_rule_of(const Graph& graph, const Node& node);

}  // namespace forge::compiler
