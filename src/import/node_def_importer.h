#pragma once

#include <string_view>
#include <vector>

#include "graph/builder.h"

namespace forge::importer {

// Emits the nodes for a serialized TensorFlow NodeDef, which other formats embed, and gives its
// outputs. A node that cannot be imported gives one unsupported value instead.
using NodeDefImporter = std::vector<ValueId> (*)(GraphBuilder& at, std::string_view node_def,
                                                 std::vector<ValueId> inputs);

}  // namespace forge::importer
