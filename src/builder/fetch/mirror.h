#pragma once

#include <string>
#include <vector>

#include "builder/config/profile.h"
#include "builder/workspace.h"

// Fetching ahead for a machine that has no network.
namespace forge::builder {

// A kind of machine that forge runs on.
struct NamedHost {
  std::string name;  // "macos-arm64"
  std::string os;
  std::string arch;
};

const std::vector<NamedHost>& known_hosts();
// An empty name stands for this machine. An unknown one is a usage error.
NamedHost host_named(const std::string& name);

// The target, as toolchains and recipes see it on that host.
Profile on_host(Profile target, const NamedHost& host);

struct MirroredFile {
  std::string title;  // "zig 0.15.2 for macos-arm64"
  fs::path path;
  std::string sha256;
};

// Puts in the folder every archive that those hosts would download to build the recipes, and what
// they depend on, for the targets and for themselves.
std::vector<MirroredFile> fill_mirror(const Workspace& workspace, const fs::path& folder,
                                      const std::vector<NamedHost>& hosts,
                                      std::vector<Profile> targets, const Words& recipes);

}  // namespace forge::builder
