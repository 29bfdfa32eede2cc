#pragma once

#include <string>
#include <vector>

#include "support/files.h"

namespace forge {

// A script in `folder` that runs the command with its own arguments added, for tools that take a
// program but no arguments for it. Its name changes with the command and with the program's size.
fs::path forwarder_to(const std::vector<std::string>& command, const fs::path& folder);

}  // namespace forge
