#include <fmt/format.h>

#include "cli/commands/commands.h"
#include "cli/commands/output.h"
#include "import/supported_ops.h"

namespace forge::cli {
namespace {

Json list_format(const Settings& settings, importer::Format format, std::string_view label) {
  Json ops = Json::array();
  for (const auto& [name, family] : importer::supported_ops(format)) {
    ops.push_back({{"name", name}, {"family", family}});
    if (!wants_json(settings)) fmt::print("{:<40} {:<12} {}\n", name, family, label);
  }
  return ops;
}

int list_ops(const Settings& settings) {
  const Json ops = list_format(settings, importer::Format::tensorflow, "tensorflow");
  const Json tflite_ops = list_format(settings, importer::Format::tflite, "tflite");
  if (wants_json(settings)) print_json({{"ops", ops}, {"tflite_ops", tflite_ops}});
  return 0;
}

}  // namespace

Subcommand ops_command() {
  return {
      .name = "ops",
      .summary = "List the ops that forge takes, for each model format",
      .examples = {"forge ops", "forge ops --json"},
      .flags = {},
      .run = list_ops,
  };
}

}  // namespace forge::cli
