#pragma once

#include <string>
#include <vector>

#include "builder/toolchain/toolchain.h"

// What a compile reads that is neither forge's nor pinned by a hash, and so may change in place.
namespace forge::builder {

// The folders that the compiler searches by itself, or because of the profile's flags.
std::vector<fs::path> system_include_paths(const InstalledToolchain& toolchain);

// Of the names and contents of these files, and all below these folders. The cache remembers it,
// so they are read again only when one of them has been written.
std::string sha256_of_trees(const Workspace& workspace, const std::vector<fs::path>& roots);

}  // namespace forge::builder
