#pragma once

#include <map>
#include <string_view>

#include "import/load.h"
#include "import/node_def_importer.h"

namespace forge::tflite {

// By a file's first eight bytes.
bool is_model(std::string_view head);

// Reads a .tflite file. Its Flex ops go to `import_node_def`.
importer::LoadedGraph load(const importer::Selection& selection,
                           importer::NodeDefImporter import_node_def);

// Every builtin and custom op that forge takes, and its family.
std::map<std::string_view, std::string_view> supported_ops();

}  // namespace forge::tflite
