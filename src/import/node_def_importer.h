#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/builder.h"

namespace forge::importer {

// For the serialized TensorFlow NodeDefs that other formats embed.
struct NodeDefImporter {
  // Emits the nodes, and gives the outputs. A node that cannot be imported gives one unsupported
  // value instead.
  std::vector<ValueId> (*import)(GraphBuilder& at, std::string_view node_def,
                                 std::vector<ValueId> inputs);
  // The name under which nodes share a table.
  std::string (*shared_name)(std::string_view node_def);
};

}  // namespace forge::importer
