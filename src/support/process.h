#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace forge {

using Environment = std::map<std::string, std::string>;

// A child process. No shell reads its arguments.
struct Command {
  std::vector<std::string> arguments;           // the program first
  fs::path folder = {};                         // empty for the current one
  std::optional<Environment> environment = {};  // all of it; none for forge's own
  // Called with each line of standard output as it comes. It must not throw.
  std::function<void(std::string_view)> on_line = {};
  fs::path input = {};  // the file that standard input reads; empty for none
};

struct ProcessResult {
  int status = 0;
  int signal = 0;  // that which ended it, or 0
  std::string out;
  std::string err;

  bool ok() const { return status == 0 && signal == 0; }
  // "exit status 2" or "signal 11"
  std::string ending() const;
};

// Waits for the command to end. -v shows it. A program that cannot be started is a tool error. So
// is a request to stop forge, which is first passed on to the child.
ProcessResult run_process(const Command& command);

// The same, but a failure is a tool error too: "cannot <purpose>", the command and what it said.
ProcessResult run_or_throw(const Command& command, std::string_view purpose);

// The program that a name on PATH, or a path, stands for.
std::optional<fs::path> find_program(std::string_view name);
std::optional<fs::path> find_program(std::string_view name, const std::vector<fs::path>& folders);

// The word as a POSIX shell must be given it.
std::string shell_quoted(std::string_view word);

// The arguments as one line, quoted for this host.
std::string command_line(const std::vector<std::string>& arguments);

}  // namespace forge
