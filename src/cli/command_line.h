#pragma once

#include <optional>

#include "cli/commands.h"

namespace forge::cli {

// What was typed.
struct Invocation {
  const Subcommand* command = nullptr;
  std::map<std::string, Words> values;  // by Flag::name(), for the flags that were given
};

// None when there is nothing left to do, as after --help. A mistake is a usage error.
std::optional<Invocation> parse_command_line(int argc, char** argv,
                                             const std::vector<Subcommand>& commands);

}  // namespace forge::cli
