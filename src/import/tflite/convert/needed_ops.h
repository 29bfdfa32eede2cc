#pragma once

#include <vector>

#include "import/tflite/convert/importer.h"

namespace forge::tflite {

// Whether the op may do more than compute its outputs.
bool may_have_effect(const Operator& op);

// For each operator of the subgraph, whether the cut runs it. Between the subgraph's own inputs and
// outputs that is every op with an effect too. Any other cut keeps only the updates of the
// variables that it uses.
std::vector<bool> needed_ops(const Subgraph& subgraph, const Cut& cut);

}  // namespace forge::tflite
