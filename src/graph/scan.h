#pragma once

#include <functional>
#include <vector>

#include "graph/builder.h"

namespace forge {

// One timestep. It takes an item of each sequence, replaces the states, and gives its output.
using ScanStep = std::function<ValueId(GraphBuilder& inside, const std::vector<ValueId>& items,
                                       std::vector<ValueId>& states)>;

// Runs the step along the first axis of the sequences, and gives its outputs along that axis.
// `states` become the last ones. The loop has the form that the compiler fuses into a Recurrence.
ValueId emit_scan(GraphBuilder& out, const std::vector<ValueId>& sequences,
                  std::vector<ValueId>& states, const ScanStep& step);

}  // namespace forge
