#pragma once

#include "cli/command_line.h"

namespace forge::cli {

// Whether forge.yaml may hold anything for it.
bool reads_project(const Subcommand& command);

// Fills the variables of the command's flags: from forge.yaml, and then from what was typed.
// `commands` are all of them, as their flags declare the file's keys.
void configure(const Invocation& invocation, const std::vector<Subcommand>& commands,
               Arguments& arguments);

}  // namespace forge::cli
