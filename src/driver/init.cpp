#include "driver/init.h"

#include <set>

#include "import/load.h"

namespace forge::driver {
namespace {

bool is_model(const fs::path& path) {
  if (fs::is_directory(path)) {
    return fs::exists(path / "saved_model.pb") || fs::exists(path / "saved_model.pbtxt");
  }
  return contains(Words{".pb", ".pbtxt", ".meta"}, path.extension().string());
}

}  // namespace

std::string find_model() {
  if (is_model(".")) return ".";
  std::set<std::string> found;
  fs::recursive_directory_iterator entry(".", fs::directory_options::skip_permission_denied);
  for (; entry != fs::recursive_directory_iterator(); ++entry) {
    const bool is_hidden = entry->path().filename().string().starts_with('.');
    const bool counts = !is_hidden && is_model(entry->path());
    if (counts) found.insert(entry->path().lexically_normal().generic_string());
    if (counts || is_hidden || entry.depth() == 1) entry.disable_recursion_pending();
  }
  if (found.size() == 1) return *found.begin();
  if (found.empty())
    throw Error(Fault::usage, "there is no model in this folder", "pass --graph PATH");
  throw Error(Fault::usage, "there are several models in this folder",
              "pass --graph with one of " + join({found.begin(), found.end()}, ", "));
}

InferredChoices infer_choices(const ModelSpec& model) {
  importer::LoadedGraph loaded = importer::load(model.selection);
  const compiler::CompiledModel compiled =
      compiler::compile(std::move(loaded.graph), model.compiler_options());
  std::set<std::string> named;
  for (const auto& [given, name] : loaded.input_names) named.insert(name);

  InferredChoices choices = {loaded.signature};
  for (const compiler::Port& port : compiled.default_model().inputs) {
    if (!named.contains(port.name)) choices.inputs.push_back(port);
  }
  if (model.selection.outputs.empty()) choices.outputs = compiled.default_model().outputs;
  return choices;
}

}  // namespace forge::driver
