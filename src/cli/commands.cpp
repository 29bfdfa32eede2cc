#include "cli/commands.h"

namespace forge::cli {

std::vector<Subcommand> all_commands(Arguments& arguments) {
  return {
      init_command(arguments),       build_command(arguments),  generate_command(arguments),
      package_command(arguments),    export_command(arguments), run_command(arguments),
      verify_command(arguments),     bench_command(arguments),  inspect_command(arguments),
      deps_command(arguments),       lock_command(arguments),   cache_command(arguments),
      targets_command(arguments),    ops_command(arguments),    doctor_command(arguments),
      completion_command(arguments),
  };
}

}  // namespace forge::cli
