#include "driver/inspect_model.h"

#include "driver/lower_model.h"
#include "graph/text/printer.h"
#include "import/load.h"

namespace forge::driver {
namespace {

constexpr const char* kImportStage = "import";

importer::LoadedGraph load_any_signature(const ModelSpec& model) {
  importer::Selection selection = model.selection;
  selection.any_signature_will_do = true;
  return importer::load(selection);
}

void lower_alone(Graph& graph, const ModelSpec& model, const InputNames& input_names,
                 const compiler::Pass& last = compiler::pipeline().back()) {
  package::Accuracy logged;
  lower_model(graph, model.compiler_options(), {model, input_names}, logged, last);
}

}  // namespace

InspectReport summarise_model(const ModelSpec& model) {
  importer::LoadedGraph loaded = load_any_signature(model);
  const auto lower = [&](Graph& graph) { lower_alone(graph, model, loaded.input_names); };
  return {loaded.signatures, loaded.signature,
          inspect::summarise_with(std::move(loaded.graph), lower)};
}

std::string draw_model(const ModelSpec& model, inspect::Stage stage) {
  importer::LoadedGraph loaded = load_any_signature(model);
  if (stage == inspect::Stage::imported) return inspect::to_dot(std::move(loaded.graph), stage, {});
  lower_alone(loaded.graph, model, loaded.input_names);
  return inspect::lowered_to_dot(loaded.graph);
}

Words stage_names() {
  Words names = compiler::pass_names();
  names.emplace(names.begin(), kImportStage);
  return names;
}

std::string print_model(const ModelSpec& model, const std::string& stage, bool shows_origins) {
  importer::LoadedGraph loaded = load_any_signature(model);
  if (stage != kImportStage)
    lower_alone(loaded.graph, model, loaded.input_names, compiler::find_pass(stage));
  return print_graph(loaded.graph, {.shows_origins = shows_origins});
}

}  // namespace forge::driver
