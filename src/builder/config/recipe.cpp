#include "builder/config/recipe.h"

#include <fmt/format.h>

#include "support/glob.h"
#include "support/hash.h"
#include "support/text.h"
#include "support/text_file.h"

namespace forge::builder {
namespace {

// Neither its text nor its hash depends on the line ends that the file was checked out with.
Patch read_patch(const std::string& name, std::string_view bytes) {
  std::string text = replace_all(std::string(without_utf8_mark(bytes)), "\r\n", "\n");
  if (!text.ends_with('\n')) text += '\n';
  return {name, text, sha256(text)};
}

// A key that would have no effect is a mistake.
void check_build_keys(const config::Node& settings) {
  const bool has_cmake = settings.find("cmake") != nullptr;
  const config::Node& exports = settings["exports"];
  if (has_cmake) {
    for (const config::Node* key : {settings.find("library"), exports.find("headers")}) {
      if (key == nullptr) continue;
      config::refuse(key->place, fmt::format("'{}' does not go with 'cmake'", key->key),
                     "such a recipe exports what its CMakeLists.txt installs");
    }
    if (const config::Node* build = settings.find("build"); build && !settings.find("tools")) {
      config::refuse(build->place, "'build' does not go with 'cmake'",
                     "set CMAKE_C_FLAGS or CMAKE_CXX_FLAGS among its options");
    }
    return;
  }
  for (const config::Node* key : {settings.find("host_dependencies"), exports.find("libraries")}) {
    if (key == nullptr) continue;
    config::refuse(key->place, fmt::format("'{}' is only for a recipe with 'cmake'", key->key));
  }
}

Words patch_files(const Recipe& recipe, const config::Pattern& pattern) {
  if (recipe.overlay_files.contains(pattern.text)) return {pattern.text};
  Words files = keys_of(recipe.overlay_files);
  std::erase_if(files, [&](const std::string& file) { return !matches_glob(pattern.text, file); });
  if (files.empty()) {
    config::refuse(pattern.place,
                   fmt::format("the recipe {} has no file '{}'", recipe.name, pattern.text),
                   fmt::format("put it in the folder {}/ beside the recipe's file", recipe.name));
  }
  return files;
}

}  // namespace

Recipe read_recipe(const std::string& name, const Document& document, const Profile& profile) {
  const config::Node& settings = document.settings;
  Recipe recipe = {.name = name,
                   .version = settings.at("version").text,
                   .license = settings.at("license").text,
                   .source = read_recipe_source(settings.at("source")),
                   .overlay_files = document.overlay_files,
                   .patches = {},
                   .settings = settings,
                   .variables = profile.variables,
                   .is_built_in = document.is_built_in};
  check_build_keys(settings);
  for (const config::Node& variable : settings["variables"].items) {
    recipe.variables.define(variable.key, variable.patterns());
  }
  for (const config::Pattern& pattern : settings["patches"].patterns()) {
    for (const std::string& file : patch_files(recipe, pattern)) {
      std::string& text = recipe.overlay_files.at(file);
      text = recipe.patches.emplace_back(read_patch(file, text)).text;
    }
  }
  return recipe;
}

}  // namespace forge::builder
