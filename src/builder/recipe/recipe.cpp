#include "builder/recipe/recipe.h"

#include <fmt/format.h>

#include <algorithm>

#include "builder/fetch/patch.h"
#include "builder/fetch/unpack.h"
#include "support/scratch.h"
#include "support/text.h"

namespace forge::builder {
namespace {

// Where a recipe's overlay files appear among its sources.
constexpr std::string_view kOverlayFolder = "forge";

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
  for (const auto& [path, text] : recipe.overlay_files) {
    write_file(sources / kOverlayFolder / path, text);
  }
  for (const Patch& patch : recipe.patches) apply_patch(patch, sources);
  publish(sources, recipe.folder);
}

}  // namespace

Words UnpackedRecipe::paths(const config::Node& list) const {
  Words all;
  for (const config::Pattern& pattern : list.patterns()) {
    for (const std::string& relative : variables.expand({pattern})) {
      const fs::path path = relative == "." ? folder : (folder / relative).lexically_normal();
      // What lies outside would be missing from the cache's keys.
      if (!is_within(path, folder) || !fs::exists(path)) {
        config::refuse(pattern.place, fmt::format("the sources of {} have no '{}'", name, relative),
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
