#pragma once

#include "cli/options/subcommand.h"

namespace forge::cli {

// What may follow the words after "forge". The last is the one being typed, and may be empty.
// None leaves the shell to offer files.
Words completions(const Words& typed, const std::vector<Subcommand>& commands);

}  // namespace forge::cli
