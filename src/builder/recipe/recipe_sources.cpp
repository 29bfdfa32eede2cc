#include "builder/recipe/recipe_sources.h"

#include <fmt/format.h>

#include "support/text.h"

namespace forge::builder {

CompileOptions exported_options(const std::vector<UnpackedRecipe>& recipes) {
  CompileOptions options;
  for (const UnpackedRecipe& recipe : recipes) {
    const config::Node& exports = recipe.settings["exports"];
    append(options.include_paths, recipe.paths(exports["include_paths"]));
    append(options.defines, recipe.words(exports["defines"]));
    options.inputs.push_back(
        {recipe.source_key(), recipe.folder.string(), "the sources of " + recipe.name});
  }
  return options;
}

std::vector<UnpackedRecipe> with_dependencies(const UnpackedRecipe& recipe,
                                              const std::vector<UnpackedRecipe>& all) {
  std::vector<UnpackedRecipe> chosen;
  for (const UnpackedRecipe& other : all) {
    if (recipe.needs.contains(other.name)) chosen.push_back(other);
  }
  chosen.push_back(recipe);
  return chosen;
}

std::vector<Source> sources_of(const UnpackedRecipe& recipe, const config::Node& part,
                               const std::vector<UnpackedRecipe>& all) {
  const config::Node& build = recipe.settings["build"];
  CompileOptions options = exported_options(with_dependencies(recipe, all));
  Words own_paths = recipe.paths(part["include_paths"]);
  append(own_paths, recipe.paths(build["include_paths"]));
  options.include_paths.insert(options.include_paths.begin(), own_paths.begin(), own_paths.end());
  append(options.defines, recipe.words(build["defines"]));
  append(options.flags, recipe.words(build["flags"]));
  append(options.flags, recipe.words(part["flags"]));

  const std::string folder_key = recipe.source_key();
  std::vector<Source> sources;
  for (const std::string& path : recipe.paths(part["sources"])) {
    const std::string name = fs::path(path).lexically_relative(recipe.folder).generic_string();
    const std::string title = fmt::format("{}/{}", recipe.name, name);
    sources.push_back({{fmt::format("{}/{}", folder_key, name), path, title}, title, options});
  }
  return sources;
}

}  // namespace forge::builder
