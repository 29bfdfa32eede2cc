#include <fmt/format.h>

#include "builder/fetch/host_tool.h"
#include "builder/runner/runner.h"
#include "builder/toolchain/probe.h"
#include "cli/commands/commands.h"
#include "cli/commands/output.h"
#include "cli/options/common_flags.h"
#include "cli/options/to_specs.h"
#include "driver/open_workspace.h"
#include "support/host.h"
#include "support/scratch.h"
#include "support/text.h"

namespace forge::cli {
namespace {

// One thing that was looked for.
struct Finding {
  std::string name;
  std::string found = {};  // in words; empty if it is missing
  Json details = Json::object();
  std::vector<Problem> problems = {};

  bool ok() const { return problems.empty(); }
};

// `look` says what it found, or throws. A mistake in the settings is no finding: it ends the
// command.
Finding examine(const std::string& name, const std::function<std::string(Json&)>& look) {
  Finding finding = {name};
  try {
    finding.found = look(finding.details);
  } catch (const Error& error) {
    if (error.fault() == Fault::usage) throw;
    finding.problems = error.problems();
  }
  return finding;
}

Finding examine_tool(const std::string& name) {
  return examine(name, [&](Json& details) {
    const std::string path = builder::host_tool(name);
    const std::string text = run_or_throw({{path, "--version"}}, "run " + name).out;
    const std::string line = text.substr(0, text.find_first_of("\r\n"));
    const std::string version = line.substr(line.rfind(' ') + 1);
    details = Json{{"program", path}, {"version", version}};
    return fmt::format("{} ({})", version, path);
  });
}

Finding examine_folder(const std::string& name, const fs::path& folder, const char* variable) {
  Finding finding = examine(name, [&](Json& details) {
    details["folder"] = folder.string();
    const ScratchFolder proves_it_writable(folder);
    return folder.string();
  });
  for (Problem& problem : finding.problems) {
    problem.hint = fmt::format("set {} to a folder that you may write in", variable);
  }
  return finding;
}

struct TargetReport {
  std::string name;
  std::vector<Finding> to_build;
  Finding runner;

  bool can_build() const { return std::ranges::all_of(to_build, &Finding::ok); }
};

TargetReport examine_target(const builder::Workspace& workspace, const builder::Profile& profile,
                            const std::string& runner) {
  TargetReport report = {profile.name, {}, {}};
  report.to_build.push_back(examine("toolchain", [&](Json& details) {
    details["name"] = profile.toolchain.text;
    const auto toolchain = builder::install(workspace, workspace.registry.toolchain(profile));
    details["program"] = toolchain.program.string();
    details["version"] = toolchain.version;
    return fmt::format("{}: {} ({})", toolchain.name, toolchain.version,
                       toolchain.program.string());
  }));
  if (report.can_build()) {
    report.to_build.push_back(examine("probe", [&](Json&) {
      builder::compile_probe(workspace, profile);
      return "compiles, and passes the audit";
    }));
  }
  report.runner = examine("runner", [&](Json& details) {
    std::string description = builder::find_runner(profile, runner).description;
    details["description"] = description;
    return description;
  });
  return report;
}

// With none named, all that their toolchains serve, so that --toolchain alone picks its targets.
std::vector<builder::Profile> chosen_targets(const builder::Registry& registry,
                                             const Words& names) {
  std::vector<builder::Profile> profiles;
  for (const std::string& name : names) profiles.push_back(registry.profile(name));
  if (!names.empty()) return profiles;
  for (const builder::Profile& profile : registry.targets()) {
    if (registry.toolchain(profile).serves_target) profiles.push_back(profile);
  }
  return profiles;
}

void print(const Finding& finding) {
  if (finding.ok()) fmt::print("  found    {:<10} {}\n", finding.name, finding.found);
  const std::string new_line = '\n' + std::string(22, ' ');
  for (const Problem& problem : finding.problems) {
    fmt::print("  MISSING  {:<10} {}\n", finding.name,
               replace_all(problem.message, "\n", new_line));
    if (!problem.hint.empty()) {
      fmt::print("{}{}\n", new_line.substr(1), replace_all(problem.hint, "\n", new_line));
    }
  }
}

void print(const TargetReport& target) {
  fmt::print("{}\n", target.name);
  for (const Finding& finding : target.to_build) print(finding);
  print(target.runner);
}

void add_to(Json& json, const Finding& finding) {
  Json& entry = json[finding.name] = finding.details;
  entry["ok"] = finding.ok();
  entry["problems"] = to_json(finding.problems);
}

Json report_json(const std::vector<Finding>& machine, const std::vector<TargetReport>& targets) {
  Json json = {{"host", {{"os", host::os()}, {"arch", host::arch()}}}, {"targets", Json::array()}};
  for (const Finding& finding : machine) add_to(json["host"], finding);
  for (const TargetReport& target : targets) {
    Json entry = {{"name", target.name},
                  {"can_build", target.can_build()},
                  {"can_run", target.can_build() && target.runner.ok()}};
    for (const Finding& finding : target.to_build) add_to(entry, finding);
    add_to(entry, target.runner);
    json["targets"].push_back(entry);
  }
  return json;
}

int run_doctor(const Settings& settings) {
  const builder::Workspace workspace = driver::open_workspace(build_spec(settings));
  const auto profiles = chosen_targets(workspace.registry, settings.words("--target"));
  const std::vector<Finding> machine = {examine_tool("ninja"), examine_tool("cmake"),
                                        examine_folder("home", workspace.home, "FORGE_HOME"),
                                        examine_folder("cache", workspace.cache, "FORGE_CACHE")};
  if (!wants_json(settings)) {
    fmt::print("this machine ({}, {})\n", host::os(), host::arch());
    for (const Finding& finding : machine) print(finding);
  }

  std::vector<TargetReport> targets;
  size_t buildable = 0;
  for (const builder::Profile& profile : profiles) {
    targets.push_back(
        examine_target(workspace, profile, settings.per_target("--runner").of(profile.name)));
    buildable += targets.back().can_build() ? 1 : 0;
    if (!wants_json(settings)) print(targets.back());
  }

  // Few machines have every vendor's tools, so only the targets that were asked for must all build.
  const size_t needed = settings.words("--target").empty() ? 1 : targets.size();
  const bool ok = buildable >= needed && std::ranges::all_of(machine, &Finding::ok);
  if (wants_json(settings)) {
    Json json = {{"ok", ok}};
    json.update(report_json(machine, targets));
    print_json(json);
  } else {
    fmt::print("\nforge can build for {} of {} targets\n", buildable, targets.size());
  }
  return ok ? 0 : static_cast<int>(Fault::tool);
}

}  // namespace

Subcommand doctor_command() {
  return {
      .name = "doctor",
      .summary = "Check what this machine can build and run, and say how to get the rest",
      .examples = {"forge doctor", "forge doctor --target rpi64 --toolchain gcc --json"},
      .flags =
          all_of({{target_flag("T[,T...]", "The targets to check (default: forge.yaml's, or all)")
                       .key("targets"),
                   runner_flag()},
                  builder_flags()}),
      .run = run_doctor,
  };
}

}  // namespace forge::cli
