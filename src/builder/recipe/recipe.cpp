#include "builder/recipe/recipe.h"

#include <fmt/format.h>

#include <algorithm>

#include "builder/fetch/unpack.h"
#include "support/hash.h"
#include "support/scratch.h"
#include "support/text.h"

namespace forge::builder {
namespace {

// Where a recipe's carried files appear among its sources.
constexpr std::string_view kCarriedFolder = "forge";

class Resolver {
 public:
  Resolver(const Workspace& workspace, const Profile& profile)
      : workspace_(workspace), profile_(profile) {}

  // Returns what the recipe depends on.
  std::set<std::string> visit(const config::Pattern& name) {
    const auto known = std::ranges::find(ordered_, name.text, &Recipe::name);
    if (known != ordered_.end()) return known->needs;
    const bool is_cycle = contains(chain_, name.text);
    chain_.push_back(name.text);
    if (is_cycle) {
      config::refuse(name.place, fmt::format("the recipe '{}' depends on itself", name.text),
                     join(chain_, " needs "));
    }
    UnpackedRecipe recipe = {workspace_.registry.recipe(name, profile_), {}, {}};
    recipe.folder = workspace_.home / "sources" / (recipe.name + '-' + recipe.source_key());
    for (const config::Pattern& dependency : recipe.settings["dependencies"].patterns()) {
      recipe.needs.merge(visit(dependency));
      recipe.needs.insert(dependency.text);
    }
    chain_.pop_back();
    return ordered_.emplace_back(std::move(recipe)).needs;
  }

  std::vector<UnpackedRecipe> take() { return std::move(ordered_); }

 private:
  const Workspace& workspace_;
  const Profile& profile_;
  Words chain_;
  std::vector<UnpackedRecipe> ordered_;
};

void unpack_sources(const Workspace& workspace, const UnpackedRecipe& recipe) {
  const std::vector<Download> downloads = {recipe.source};
  const FetchedArchive archive = fetch(workspace, recipe.name + ' ' + recipe.version, downloads);
  const ScratchFolder scratch(recipe.folder.parent_path());
  const fs::path sources = unpack(archive, scratch.path() / "files");
  for (const auto& [path, text] : recipe.carried_files) {
    write_file(sources / kCarriedFolder / path, text);
  }
  for (const Patch& patch : recipe.patches) apply_patch(patch, sources);
  publish(sources, recipe.folder);
}

}  // namespace

std::string Recipe::source_key() const {
  Words fields = {source.sha256, source.folder};
  for (const auto& [path, text] : carried_files) append(fields, {path, text});
  for (const Patch& patch : patches) fields.push_back(patch.sha256);
  return sha256_of_fields(fields).substr(0, 16);
}

Recipe read_recipe(const std::string& name, const Document& document, const Profile& profile) {
  const config::Node& settings = document.settings;
  Recipe recipe = {.name = name,
                   .version = settings.at("version").text,
                   .license = settings.at("license").text,
                   .source = read_download(settings.at("source")),
                   .carried_files = document.carried_files,
                   .patches = {},
                   .settings = settings,
                   .variables = profile.variables};
  for (const config::Node& variable : settings["variables"].items) {
    recipe.variables.define(variable.key, variable.patterns());
  }
  for (const config::Pattern& file : settings["patches"].patterns()) {
    const auto text = recipe.carried_files.find(file.text);
    if (text == recipe.carried_files.end()) {
      config::refuse(file.place, fmt::format("the recipe {} carries no file '{}'", name, file.text),
                     fmt::format("put it in the folder {}/ beside the recipe's file", name));
    }
    text->second = recipe.patches.emplace_back(read_patch(file.text, text->second)).text;
  }
  return recipe;
}

Words UnpackedRecipe::paths(const config::Node& list) const {
  Words all;
  for (const config::Pattern& pattern : list.patterns()) {
    for (const std::string& relative : variables.expand({pattern})) {
      const fs::path path = relative == "." ? folder : (folder / relative).lexically_normal();
      // What lies outside would be missing from the cache's keys.
      if (!is_within(path, folder) || !fs::exists(path)) {
        config::refuse(pattern.place, fmt::format("the sources of {} hold no '{}'", name, relative),
                       "they are in " + folder.string());
      }
      all.push_back(path.string());
    }
  }
  return all;
}

std::vector<UnpackedRecipe> unpack_recipes(const Workspace& workspace, const Profile& profile,
                                           const Words& names) {
  Resolver resolver(workspace, profile);
  for (const std::string& name : names) resolver.visit({name, ""});
  std::vector<UnpackedRecipe> recipes = resolver.take();
  for (const UnpackedRecipe& recipe : recipes) {
    if (!fs::is_directory(recipe.folder)) unpack_sources(workspace, recipe);
  }
  return recipes;
}

}  // namespace forge::builder
