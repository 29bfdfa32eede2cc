#pragma once

#include "compiler/compile.h"

namespace forge::inspect {

enum class Stage {
  imported,  // what the outputs need, under the model's own op names, with nothing folded or fused
  compiled,  // the steps that a library runs
};

// The graph in Graphviz's language, without its constants. Refused nodes are red.
std::string to_dot(Graph graph, Stage stage, const compiler::Options& options);

// The same for the compiled stage, of a graph that is lowered already.
std::string lowered_to_dot(const Graph& graph);

}  // namespace forge::inspect
