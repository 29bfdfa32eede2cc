#pragma once

#include <map>

#include "import/load.h"

namespace forge::tensorflow {

// Reads a GraphDef, a MetaGraphDef or a SavedModel.
importer::LoadedGraph load(const importer::Selection& selection);

// Every TensorFlow op that forge takes, and its family.
std::map<std::string_view, std::string_view> supported_ops();

}  // namespace forge::tensorflow
