// A SavedModel's graph, its checkpoint's index and its data.

#include "compiler/compile.h"
#include "harness.h"
#include "import/load.h"

void forge::fuzz::try_input(std::string_view bytes) {
  const std::vector<std::string_view> files = split_files(bytes, 3);
  write_file(folder() / "saved_model.pb", files[0]);
  write_file(folder() / "variables/variables.index", files[1]);
  write_file(folder() / "variables/variables.data-00000-of-00001", files[2]);
  importer::Selection selection;
  selection.graph = folder();
  selection.any_signature_will_do = true;
  compiler::compile(importer::load(selection).graph);
}
