#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "import/tensorflow/load.h"

namespace forge::cli {
namespace {

int list_ops(const Arguments& arguments) {
  Json ops = Json::array();
  for (const auto& [name, family] : tensorflow::supported_ops()) {
    ops.push_back({{"name", name}, {"family", family}});
    if (!arguments.json) fmt::print("{:<40} {}\n", name, family);
  }
  if (arguments.json) print_json({{"ops", ops}});
  return 0;
}

}  // namespace

Subcommand ops_command(Arguments& arguments) {
  return {
      .name = "ops",
      .summary = "List the TensorFlow ops that forge takes",
      .examples = {"forge ops", "forge ops --json"},
      .flags = {},
      .run = [&arguments] { return list_ops(arguments); },
  };
}

}  // namespace forge::cli
