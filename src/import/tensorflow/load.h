#pragma once

#include <map>

#include "graph/builder.h"
#include "import/load.h"

namespace forge::tensorflow {

// Reads a GraphDef, a MetaGraphDef or a SavedModel.
importer::LoadedGraph load(const importer::Selection& selection);

// The parts of an importer::NodeDefImporter.
std::vector<ValueId> import_node_def(GraphBuilder& at, std::string_view node_def,
                                     std::vector<ValueId> inputs);
std::string shared_name_of(std::string_view node_def);

// Every TensorFlow op that forge takes, and its family.
std::map<std::string_view, std::string_view> supported_ops();

}  // namespace forge::tensorflow
