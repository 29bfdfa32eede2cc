#pragma once

#include "cli/arguments.h"

namespace forge::cli {

using CommandFunction = int (*)(const Arguments&);

// Null when there is nothing left to do, as after --help. A mistake is a usage error.
CommandFunction parse_command_line(int argc, char** argv, Arguments& arguments);

}  // namespace forge::cli
