#pragma once

#include "cli/command_line.h"

namespace forge::cli {

// Fills the variables of the command's flags.
void configure(const Invocation& invocation);

}  // namespace forge::cli
