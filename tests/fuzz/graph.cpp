// A GraphDef or a MetaGraphDef, binary or text, from its bytes to a Program.

#include "compiler/compile.h"
#include "harness.h"
#include "import/load.h"

void forge::fuzz::try_input(std::string_view bytes) {
  importer::Selection selection;
  selection.graph = folder() / "graph.pb";
  selection.leaves_weights_out = bytes.size() % 4 == 0 && bytes.starts_with('\n');
  write_file(selection.graph, bytes);
  Graph graph = importer::load(selection).graph;
  compiler::lower(graph, {.weights = static_cast<compiler::Weights>(bytes.size() % 3)});
  if (!selection.leaves_weights_out) compiler::link({{"", graph}});
}
