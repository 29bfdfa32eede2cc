#pragma once

#include <vector>

#include "import/tflite/convert/importer.h"

namespace forge::tflite {

// Appends the nodes of one call of a subgraph, and gives the values of the cut's results.
std::vector<ValueId> import_subgraph(Importer& importer, std::vector<Node>& nodes, const Cut& cut);

}  // namespace forge::tflite
