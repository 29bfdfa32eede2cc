#include "cli/command_line.h"
#include "cli/output.h"

namespace forge::cli {
namespace {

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
