#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "model/load.h"

namespace forge::cli {

int ops_command(const Arguments& arguments) {
  Json ops = Json::array();
  for (const std::string_view op : model::supported_ops()) {
    ops.push_back({{"name", op}});
    if (!arguments.json) fmt::print("{}\n", op);
  }
  if (arguments.json) print_json({{"ops", ops}});
  return 0;
}

}  // namespace forge::cli
