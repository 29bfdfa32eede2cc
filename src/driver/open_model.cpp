#include "driver/open_model.h"

#include "driver/weight_error.h"
#include "import/fingerprint.h"
#include "support/text.h"

namespace forge::cli {
namespace {

void add_choice(Words& choices, const std::string& flag, const Words& values) {
  if (const std::string text = join(values, ","); !text.empty())
    choices.push_back(flag + ' ' + text);
}

void add_model(const ModelArguments& model, package::ModelRecipe& recipe) {
  const importer::Selection selection = to_selection(model);
  append(recipe.files, importer::files_in_reach(selection));
  Words& choices = recipe.choices;
  // Which file is whose matters too.
  if (!model.name.empty())
    add_choice(choices, "--model", {model.name, model.graph, model.checkpoint});
  append(choices, importer::to_words(selection));
  add_choice(choices, "--optimize", {model.optimize.empty() ? "speed" : model.optimize});
  add_choice(choices, "--image-fit", {model.image.fit});
  add_choice(choices, "--image-order", {model.image.order});
  add_choice(choices, "--image-mean", model.image.mean);
  add_choice(choices, "--image-scale", model.image.scale);
  if (compile_options(model).weights == compiler::Weights::f32) return;
  add_choice(choices, "--weights", {model.weights});
  // Its value is checked against the record, but with any value no layer stays wider.
  if (!model.max_error.empty()) choices.emplace_back("--max-error");
  add_choice(choices, "--feed", model.feeds);
  read_feeds(model);  // for its errors
  for (const std::string& feed : model.feeds)
    recipe.files.emplace_back(feed.substr(feed.find('=') + 1));
}

}  // namespace

std::unique_ptr<package::Model> open_model(const builder::Workspace& workspace,
                                           const Arguments& library) {
  const ModelArguments& first = library.model;
  const auto compile = [library] {
    LoadedLibrary loaded = load_library(library);
    return package::Compilation{std::move(loaded.compiled), loaded.files, loaded.weight_errors};
  };
  package::ModelRecipe recipe = {.title = first.graph,
                                 .files = {},
                                 .choices = {},
                                 .optimize = first.optimize.empty() ? "speed" : first.optimize,
                                 .weights = first.weights.empty() ? "fp32" : first.weights,
                                 .compile = compile};
  for (const Arguments& one : each_model(library)) add_model(one.model, recipe);
  add_choice(recipe.choices, "--with", library.library.with);
  add_choice(recipe.choices, "--extra-ops", library.library.extra_ops);
  if (library.library.external_weights) recipe.choices.emplace_back("--external-weights");

  auto model = std::make_unique<package::Model>(workspace, std::move(recipe));
  check_weight_errors(library, model->record().weight_errors);
  return model;
}

}  // namespace forge::cli
