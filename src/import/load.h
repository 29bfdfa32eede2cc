#pragma once

#include <map>

#include "graph/graph.h"
#include "import/selection.h"

namespace forge::importer {

struct LoadedGraph {
  Graph graph;
  std::vector<std::filesystem::path> files;  // the graph, and any checkpoint's index
  std::vector<std::string> signatures;       // all that the model has
  std::string signature;                     // the one in use, if any
  // The graph's name for each input of the Selection, by the name that was typed.
  std::map<std::string, std::string> input_names;
  // Whether forge chose the outputs, or any of the inputs.
  bool chose_ports = false;
};

// Reads a model. Nodes that cannot be imported do not stop this: they stay in the graph, refused.
LoadedGraph load(const Selection& selection);

}  // namespace forge::importer
