#pragma once

#include <optional>

#include "cli/options/subcommand.h"

namespace forge::cli {

// None when there is nothing left to do, as after --help. A mistake is a usage error.
std::optional<Invocation> parse_command_line(int argc, char** argv,
                                             const std::vector<Subcommand>& commands);

}  // namespace forge::cli
