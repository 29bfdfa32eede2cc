#include "cli/command_line.h"
#include "cli/output.h"
#include "support/log.h"

namespace forge::cli {
namespace {

int report(const Error& error, bool as_json) {
  Json problems = Json::array();
  for (const Problem& problem : error.problems()) {
    log::error(problem.hint.empty() ? problem.message : problem.message + "\n  " + problem.hint);
    problems.push_back({{"message", problem.message}, {"hint", problem.hint}});
  }
  const int status = static_cast<int>(error.fault());
  if (as_json) print_json({{"status", status}, {"errors", problems}});
  return status;
}

}  // namespace
}  // namespace forge::cli

int main(int argc, char** argv) {
  using namespace forge;
  cli::Arguments arguments;
  try {
    const cli::CommandFunction command = cli::parse_command_line(argc, argv, arguments);
    return command != nullptr ? command(arguments) : 0;
  } catch (const Error& error) {
    return cli::report(error, arguments.json);
  } catch (const std::bad_alloc&) {
    return cli::report(Error(Fault::tool, "out of memory"), arguments.json);
  } catch (const std::exception& error) {
    return cli::report(Error(Fault::tool, error.what()), arguments.json);
  }
}
