#pragma once

#include <map>
#include <string>
#include <vector>

#include "builder/config/profile.h"
#include "builder/workspace.h"

namespace forge::builder {

// What a built recipe offers. All paths are absolute.
struct Exports {
  std::string name;
  std::string version;
  std::string license;
  std::string source_folder;
  Words include_paths;
  Words defines;
  std::string library;  // empty if it has only headers
  Words system_libraries;
  std::map<std::string, std::string> tools;  // by name
};

// Each recipe comes after those that it depends on.
struct Dependencies {
  std::vector<Exports> host;
  std::vector<Exports> target;
};

// Builds the recipes' libraries twice, for this machine and for the target. Their tools, if wanted,
// are built for this machine alone.
Dependencies build_dependencies(const Workspace& workspace, const Profile& target,
                                const Words& recipes, bool with_tools);

}  // namespace forge::builder
