#include "builder/recipe/dependencies.h"

#include <algorithm>
#include <optional>

#include "builder/engine/cache.h"
#include "builder/recipe/recipe_sources.h"
#include "builder/toolchain/toolchain_steps.h"
#include "support/error.h"
#include "support/text.h"

namespace forge::builder {
namespace {

// Plans the recipes for one profile: the host's, or the target's.
class Context {
 public:
  Context(const Workspace& workspace, const Profile& profile, const Words& names, Plan& plan)
      : workspace_(workspace),
        profile_(profile),
        plan_(plan),
        recipes_(unpack_recipes(workspace, profile, names)) {}

  std::vector<Exports> plan_all(bool with_tools, std::vector<Artifact>& goals) {
    std::vector<Exports> all;
    for (const UnpackedRecipe& recipe : recipes_) {
      Exports& exports = all.emplace_back(describe(recipe));
      if (recipe.settings.find("library") != nullptr) {
        goals.push_back(plan_library(recipe));
        exports.library = plan_.cached_path(goals.back()).string();
      }
      if (!with_tools) continue;
      for (const config::Node& tool : recipe.settings["tools"].items) {
        goals.push_back(plan_tool(recipe, tool));
        exports.tools[tool.key] = plan_.cached_path(goals.back()).string();
      }
    }
    return all;
  }

 private:
  static Exports describe(const UnpackedRecipe& recipe) {
    const CompileOptions options = exported_options({recipe});
    return {.name = recipe.name,
            .version = recipe.version,
            .license = recipe.license,
            .source_folder = recipe.folder.string(),
            .include_paths = options.include_paths,
            .defines = options.defines,
            .library = "",
            .system_libraries = recipe.words(recipe.settings["exports"]["system_libraries"]),
            .tools = {}};
  }

  Artifact plan_library(const UnpackedRecipe& recipe) {
    const config::Node& library = recipe.settings.at("library");
    const config::Node* name = library.find("name");
    library.at("sources");
    const auto objects = steps().objects(sources_of(recipe, library, recipes_));
    return libraries_[recipe.name] = steps().archive(name ? name->text : recipe.name, objects);
  }

  Artifact plan_tool(const UnpackedRecipe& recipe, const config::Node& tool) {
    tool.at("sources");
    const std::vector<Source> sources = sources_of(recipe, tool, recipes_);
    std::vector<Artifact> inputs = steps().objects(sources);
    bool has_cxx = std::ranges::any_of(sources, ToolchainSteps::is_cxx);
    Words system_libraries;
    std::vector<UnpackedRecipe> linked = with_dependencies(recipe, recipes_);
    std::ranges::reverse(linked);
    for (const UnpackedRecipe& used : linked) {
      append(system_libraries, describe(used).system_libraries);
      if (!libraries_.contains(used.name)) continue;
      inputs.push_back(libraries_.at(used.name));
      has_cxx |= std::ranges::any_of(sources_of(used, used.settings["library"], recipes_),
                                     ToolchainSteps::is_cxx);
    }
    return steps().executable(tool.key, inputs, system_libraries, has_cxx);
  }

  // Recipes that are only headers need no toolchain.
  ToolchainSteps& steps() { return steps_ ? *steps_ : steps_.emplace(workspace_, profile_, plan_); }

  const Workspace& workspace_;
  const Profile& profile_;
  Plan& plan_;
  std::vector<UnpackedRecipe> recipes_;
  std::optional<ToolchainSteps> steps_;
  std::map<std::string, Artifact> libraries_;  // by recipe
};

}  // namespace

Dependencies build_dependencies(const Workspace& workspace, const Profile& target,
                                const Words& recipes, bool with_tools) {
  const Profile host = workspace.registry.profile("host");
  Plan plan(workspace);
  std::vector<Artifact> goals;
  Dependencies dependencies;
  dependencies.target = Context(workspace, target, recipes, plan).plan_all(false, goals);
  dependencies.host = Context(workspace, host, recipes, plan).plan_all(with_tools, goals);
  for (const Artifact& goal : goals) {
    if (is_within(plan.cached_path(goal), workspace.cache)) continue;
    throw Error(Fault::tool, "the libraries cannot be kept in " + workspace.cache.string(),
                "set FORGE_CACHE to a folder that you can write");
  }
  plan.build(goals);
  for (const Artifact& goal : goals) {
    open_cache(workspace).pin(goal.key, fs::path(goal.path).filename().string());
  }
  return dependencies;
}

}  // namespace forge::builder
