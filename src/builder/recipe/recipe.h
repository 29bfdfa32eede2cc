#pragma once

#include <set>
#include <string>
#include <vector>

#include "builder/config/recipe.h"
#include "builder/workspace.h"

namespace forge::builder {

// A recipe whose sources are on this machine.
struct UnpackedRecipe : Recipe {
  fs::path folder;
  std::set<std::string> needs;  // the recipes that it depends on, directly or not

  // The files or folders that a list names, each of which must exist.
  Words paths(const config::Node& list) const;
};

// The named recipes and all that they depend on, each after its dependencies. Downloads and unpacks
// those that are not there yet.
std::vector<UnpackedRecipe> unpack_recipes(const Workspace& workspace, const Profile& profile,
                                           const Words& names);

}  // namespace forge::builder
