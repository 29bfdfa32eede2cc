// A .tflite file, from its bytes to a Program.

#include "compiler/compile.h"
#include "harness.h"
#include "import/load.h"

void forge::fuzz::try_input(std::string_view bytes) {
  // Any other file goes to the reader of graphs, which has a fuzzer of its own.
  if (bytes.size() < 8 || bytes.substr(4, 4) != "TFL3") return;
  importer::Selection selection;
  selection.graph = folder() / "model.tflite";
  selection.any_signature_will_do = true;
  write_file(selection.graph, bytes);
  Graph graph = importer::load(selection).graph;
  compiler::lower(graph);
  compiler::link({{"", graph}});
}
