#include <fmt/format.h>

#include "builder/objects/prefix_symbols.h"
#include "cli/commands/completion.h"
#include "cli/options/configure.h"
#include "cli/output.h"
#include "support/log.h"
#include "support/text.h"

namespace forge::cli {
namespace {

int dispatch(int argc, char** argv, Arguments& arguments) {
  // A step of a build, which is no command for people.
  if (argc > 1 && std::string_view(argv[1]) == "prefix-symbols") {
    builder::prefix_symbols_step({argv + 2, argv + argc});
    return 0;
  }
  bool verbose = false;
  std::vector<Subcommand> commands = all_commands(arguments);
  for (Subcommand& command : commands) {
    if (reads_project(command)) append(command.flags, project_flags(arguments));
    command.flags.emplace_back("--json", &arguments.json, "", "Print the result as JSON");
    command.flags.emplace_back("-v,--verbose", &verbose, "", "Print each command that forge runs");
  }
  // Nor is this. The last word follows a '=', as some shells drop an empty argument.
  if (argc > 2 && std::string_view(argv[1]) == "complete") {
    Words typed(argv + 2, argv + argc);
    typed.back().erase(0, 1);
    for (const std::string& word : completions(typed, commands)) fmt::print("{}\n", word);
    return 0;
  }
  const std::optional<Invocation> invocation = parse_command_line(argc, argv, commands);
  if (!invocation) return 0;
  configure(*invocation, commands, arguments);
  log::set_verbose(verbose);
  return invocation->command->run();
}

int report(const Error& error, bool as_json) {
  log_errors(error.problems());
  const int status = static_cast<int>(error.fault());
  if (as_json) print_json({{"status", status}, {"errors", to_json(error.problems())}});
  return status;
}

}  // namespace
}  // namespace forge::cli

int main(int argc, char** argv) {
  using namespace forge;
  cli::Arguments arguments;
  // Known early, for a command line that cannot be parsed.
  arguments.json = std::find(argv, argv + argc, std::string_view("--json")) != argv + argc;
  try {
    const int status = cli::dispatch(argc, argv, arguments);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    return cli::report(Error(Fault::tool, "cannot write the standard output"), false);
  } catch (const Error& error) {
    return cli::report(error, arguments.json);
  } catch (const std::bad_alloc&) {
    return cli::report(Error(Fault::tool, "out of memory"), arguments.json);
  } catch (const std::exception& error) {
    return cli::report(Error(Fault::tool, error.what()), arguments.json);
  }
}
