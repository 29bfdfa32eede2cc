#pragma once

#include <string>
#include <vector>

#include "builder/config/profile.h"
#include "builder/fetch/download.h"
#include "builder/workspace.h"
#include "config/node.h"
#include "support/process.h"

namespace forge::builder {

// How to call a compiler for one target. docs/reference/configuration.md describes each key.
struct Toolchain {
  std::string name;
  config::Node settings;
  config::Variables variables;  // the profile's and its own
  std::vector<Download> downloads;
  bool serves_target = true;
};

Toolchain read_toolchain(const config::Node& settings, const Profile& profile);

// A toolchain whose program is on this machine.
struct InstalledToolchain : Toolchain {
  fs::path program;
  std::string version;      // the first line that it prints for its version
  Environment environment;  // what it adds to the few variables that tools inherit
  Words found = {};         // the rest of its installation, such as an SDK
};

// Looks for what the toolchain's `find` lists. Then takes the program that its environment variable
// names, or one of the right version on PATH, or else downloads it.
InstalledToolchain install(const Workspace& workspace, const Toolchain& toolchain);

// All that a compiler may see of the user's environment. CFLAGS, CPATH, SDKROOT and the many others
// that would change what it writes are left out.
Environment inherited_environment();

}  // namespace forge::builder
