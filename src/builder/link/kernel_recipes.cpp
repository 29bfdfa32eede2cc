#include "builder/link/kernel_recipes.h"

#include <fmt/format.h>

#include "builder/link/runtime_sources.h"
#include "builder/recipe/recipe_sources.h"
#include "support/embedded_files.h"

namespace forge::builder {
namespace {

// A library can hold only one copy of a recipe, and the user's code may need all of it. A recipe of
// the user's may have no embedded part.
bool can_embed(const Registry& registry, const ArchiveRequest& request, const Words& declared) {
  const auto of_kernels = registry.recipes_with_dependencies(declared, request.profile);
  const auto of_user =
      registry.recipes_with_dependencies(request.code.dependencies, request.profile);
  return std::ranges::all_of(of_kernels, [&](const Recipe& recipe) {
    return recipe.settings.find("embedded") != nullptr &&
           std::ranges::count(of_user, recipe.name, &Recipe::name) == 0;
  });
}

void add_headers_of(const std::vector<UnpackedRecipe>& recipes, bool is_embedded,
                    CompileOptions& options) {
  const CompileOptions exported = exported_options(recipes);
  for (const UnpackedRecipe& recipe : recipes) {
    if (!is_embedded) continue;
    append(options.include_paths, recipe.folders(recipe.settings["embedded"]["include_paths"]));
  }
  append(options.include_paths, exported.include_paths);
  append(options.defines, exported.defines);
  append(options.inputs, exported.inputs);
}

Words recipes_of_all_kernels() {
  std::set<std::string> kernels;
  for (const EmbeddedFile& file : embedded_files_below("runtime/kernels")) {
    kernels.emplace(file.path);
  }
  return declared_recipes(kernels);
}

}  // namespace

Words recipes_for_kernel(const std::string& source) {
  static std::map<std::string, Words> known;
  const auto [entry, is_new] = known.try_emplace(source);
  if (is_new) entry->second = declared_recipes(with_companions(source));
  return entry->second;
}

Words replaced_kernel_recipes(const Registry& registry, const Profile& profile) {
  static const Words declared = recipes_of_all_kernels();
  Words replaced;
  for (const Recipe& recipe : registry.recipes_with_dependencies(declared, profile)) {
    if (!recipe.is_built_in) replaced.push_back(recipe.name);
  }
  return replaced;
}

void add_kernel_recipes(const Workspace& workspace, const ArchiveRequest& request,
                        const std::set<std::string>& paths, std::vector<Source>& sources,
                        Archive& archive) {
  const Words declared = declared_recipes(paths);
  if (declared.empty()) return;
  if (request.profile.system.lacks_setjmp) {
    throw Error(Fault::model,
                fmt::format("{} cannot hold {}, as it has no setjmp", request.profile.name,
                            join(declared, " and ")),
                "cut the model after the op that decodes the image, with --input NAME");
  }
  const bool is_embedded = can_embed(workspace.registry, request, declared);
  const std::vector<UnpackedRecipe> recipes =
      (is_embedded ? fetch_recipes : unpack_recipes)(workspace, request.profile, declared);

  for (Source& source : sources) {
    if (!paths.contains(source.title) || declared_recipes(source.title).empty()) continue;
    add_headers_of(recipes, is_embedded, source.options);
  }
  for (const UnpackedRecipe& recipe : recipes) {
    const config::Node& part = recipe.settings[is_embedded ? "embedded" : "library"];
    for (Source& source : sources_of(recipe, part, recipes)) {
      if (is_embedded) add_headers_of(with_dependencies(recipe, recipes), true, source.options);
      sources.push_back(std::move(source));
    }
    append(archive.imports, recipe.words(recipe.settings["embedded"]["imports"]));
    archive.recipes.push_back(component_of(recipe));
  }
}

}  // namespace forge::builder
