#pragma once

#include <string>
#include <vector>

#include "builder/config/toolchain.h"
#include "builder/workspace.h"
#include "support/process.h"

namespace forge::builder {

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

}  // namespace forge::builder
