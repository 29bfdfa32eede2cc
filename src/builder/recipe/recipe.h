#pragma once

#include <set>
#include <string>
#include <vector>

#include "builder/config/profile.h"
#include "builder/config/search_path.h"
#include "builder/fetch/download.h"
#include "builder/fetch/patch.h"
#include "builder/workspace.h"

namespace forge::builder {

// How to get and build a dependency for one target. See docs/reference/configuration.md.
struct Recipe {
  std::string name;
  std::string version;
  std::string license;
  Download source;
  FileTree carried_files;
  std::vector<Patch> patches;  // in the order that they are applied
  config::Node settings;
  config::Variables variables;

  // Names its sources: a hash of the archive's, the carried files and the patches.
  std::string source_key() const;
  Words words(const config::Node& list) const { return variables.expand(list.patterns()); }
};

Recipe read_recipe(const std::string& name, const Document& document, const Profile& profile);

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
