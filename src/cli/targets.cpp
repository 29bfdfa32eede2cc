#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/workspace.h"

namespace forge::cli {
namespace {

Json to_json(const builder::Profile& profile) {
  builder::Words instruction_sets;
  for (const auto& set : profile.instruction_sets) instruction_sets.push_back(set.name);
  Json target = {{"name", profile.name},
                 {"description", profile.description},
                 {"file", profile.place},
                 {"os", profile.os},
                 {"min_os", profile.min_os},
                 {"arch", profile.arch},
                 {"cpu", profile.cpu},
                 {"instruction_sets", instruction_sets},
                 {"format", builder::format_name(profile.format)},
                 {"toolchain", profile.toolchain.text},
                 {"native", profile.is_native()},
                 {"emulator", nullptr}};
  if (profile.emulator) target["emulator"] = profile.emulator->program;
  return target;
}

std::string how_it_runs(const builder::Profile& profile) {
  if (profile.is_native()) return "natively";
  return profile.emulator ? profile.emulator->program : "no";
}

void print_table(const std::vector<builder::Profile>& targets) {
  std::vector<builder::Words> rows = {{"target", "cpu", "runs here", "for"}};
  for (const builder::Profile& profile : targets) {
    rows.push_back({profile.name, profile.cpu, how_it_runs(profile), profile.description});
  }
  std::vector<size_t> widths(rows[0].size() - 1);
  for (const builder::Words& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const builder::Words& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i) fmt::print("{:<{}}  ", row[i], widths[i]);
    fmt::print("{}\n", row.back());
  }
}

int list_targets(const Arguments& arguments) {
  const auto targets = workspace_for(arguments).settings.targets();
  if (arguments.json) {
    auto list = Json::array();
    for (const builder::Profile& profile : targets) list.push_back(to_json(profile));
    print_json({{"targets", list}});
    return 0;
  }
  print_table(targets);
  fmt::print(
      "\nOn a Raspberry Pi, run `getconf LONG_BIT`: pick rpi for 32 and rpi64 for 64. Do not go "
      "by\n"
      "`uname -m`, which says aarch64 on 32-bit Pi OS too. Neither runs on the Pi 1 or first "
      "Zero.\n");
  return 0;
}

}  // namespace

Subcommand targets_command(Arguments& arguments) {
  return {
      .name = "targets",
      .summary = "List the targets that forge builds for",
      .examples = {"forge targets", "forge targets --config my-settings --json"},
      .flags = profile_flags(arguments),
      .run = [&arguments] { return list_targets(arguments); },
  };
}

}  // namespace forge::cli
