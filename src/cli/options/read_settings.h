#pragma once

#include "cli/options/settings.h"
#include "cli/options/subcommand.h"

namespace forge::cli {

// Whether forge.yaml may hold anything for it.
bool reads_project(const Subcommand& command);

// Checks what was typed, and reads forge.yaml if one is in use. `commands` are all of them, as
// their flags declare the file's keys.
Settings read_settings(const Invocation& invocation, const std::vector<Subcommand>& commands);

}  // namespace forge::cli
