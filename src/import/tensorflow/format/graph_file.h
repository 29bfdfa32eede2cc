#pragma once

#include <filesystem>

#include "import/tensorflow/format/tf_graph.h"

namespace forge::tensorflow {

struct GraphFile {
  TfGraph graph;
  bool is_saved_model = false;
  bool is_binary_graphdef = false;
};

// Reads a GraphDef, a MetaGraphDef or a SavedModel's protobuf, binary or text, whatever its name.
GraphFile read_graph_file(const std::filesystem::path& path);

// Of a binary NodeDef.
TfNode parse_node_def(std::string_view bytes);

}  // namespace forge::tensorflow
