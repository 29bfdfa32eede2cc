#pragma once

#include <vector>

#include "graph/graph.h"

namespace forge::compiler {

// For graphs that were cut from one saved model, before they are lowered. Marks in each the
// variables that any of them assigns, with numbers from `last_number` + 1 up, and moves that on.
void share_variables(const std::vector<Graph*>& graphs, uint16_t& last_number);

}  // namespace forge::compiler
