#pragma once

#include <string>
#include <vector>

#include "builder/settings.h"
#include "support/files.h"

namespace forge::builder {

// Where builds take their settings from, and where they keep things. Any number of processes may
// share the folders: whatever appears in them is complete, and never changes.
struct Workspace {
  Settings settings;
  fs::path home;       // downloads, unpacked sources, toolchains and their own caches
  fs::path cache;      // what forge compiled
  std::string mirror;  // a folder or URL with archives, or empty
  int jobs = 1;
};

// From the flags --config and --jobs (0 for one a core), and from FORGE_CONFIG, FORGE_HOME,
// FORGE_CACHE and FORGE_MIRROR.
Workspace open_workspace(const std::vector<std::string>& config_folders, int jobs);

}  // namespace forge::builder
