#include <fmt/format.h>

#include "cli/commands/commands.h"
#include "cli/commands/output.h"
#include "import/supported_ops.h"

namespace forge::cli {
namespace {

int list_ops(const Settings& settings) {
  Json ops = Json::array();
  for (const auto& [name, family] : importer::supported_ops()) {
    ops.push_back({{"name", name}, {"family", family}});
    if (!wants_json(settings)) fmt::print("{:<40} {}\n", name, family);
  }
  if (wants_json(settings)) print_json({{"ops", ops}});
  return 0;
}

}  // namespace

Subcommand ops_command() {
  return {
      .name = "ops",
      .summary = "List the TensorFlow ops that forge takes",
      .examples = {"forge ops", "forge ops --json"},
      .flags = {},
      .run = list_ops,
  };
}

}  // namespace forge::cli
