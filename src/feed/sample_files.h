#pragma once

#include <vector>

#include "support/files.h"

namespace forge::feed {

// The file itself, or the files below a folder, in the same order on every system. Hidden files
// and those that file managers leave behind are not among them.
std::vector<fs::path> sample_files(const fs::path& path);

}  // namespace forge::feed
