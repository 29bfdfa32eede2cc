#pragma once

#include <string>
#include <vector>

#include "support/process.h"

namespace forge {

// Runs a Windows batch file with cmd, and returns the environment that it leaves, with the names in
// capitals. `command` is the file and then its arguments. A failure is a tool error.
Environment environment_after(const std::vector<std::string>& command, Environment environment);

}  // namespace forge
