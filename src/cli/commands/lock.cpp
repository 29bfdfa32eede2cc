#include "cli/commands/lock.h"

#include <fmt/format.h>

#include "builder/link/archive.h"
#include "builder/lock/pins.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "config/node.h"
#include "driver/open_workspace.h"
#include "package/manifest.h"
#include "support/log.h"
#include "support/scratch.h"

namespace forge::cli {
namespace {

constexpr const char* kUpdateHint = "if that is meant, run `forge lock` and commit the file";

int lock_project(const Arguments& arguments) {
  if (arguments.project.empty()) {
    throw Error(Fault::usage, "there is no forge.yaml to lock", "`forge init` writes one");
  }
  Lock lock(arguments, workspace_for(arguments));
  // The targets that a --target leaves out still need their entries.
  if (!arguments.locked && !arguments.typed.contains("--target")) lock.drop_unused();
  const bool changed = lock.save();
  if (arguments.json) {
    print_json({{"lock", lock.path().string()}, {"changed", changed}});
  } else {
    fmt::print("{} {}\n", lock.path().string(), changed ? "was written" : "is up to date");
  }
  return 0;
}

}  // namespace

Flag locked_flag(Arguments& arguments) {
  return {"--locked", &arguments.locked, "",
          "Fail if forge, a recipe or a toolchain is not as forge.lock has it"};
}

Lock::Lock(const Arguments& arguments, const builder::Workspace& workspace) {
  if (arguments.project.empty()) {
    if (!arguments.locked) return;
    throw Error(Fault::usage, "--locked needs a forge.yaml and its forge.lock",
                "`forge init` writes both");
  }
  path_ = fs::path(arguments.project).replace_extension(".lock");
  if (fs::exists(path_)) {
    stored_ = builder::parse_lock(config::read_settings_file(path_), path_.string());
  } else if (arguments.locked) {
    throw Error(Fault::usage, fmt::format("--locked, but there is no {}", path_.string()),
                "run `forge lock` and commit the file");
  }
  in_use_ = builder::pins_in_use(
      workspace, arguments.targets,
      builder::runtime_recipes(arguments.library.has(package::kGraphDefLoader)), FORGE_VERSION);

  pins_ = stored_;
  std::vector<Problem> drifts;
  for (const auto& [what, pin] : in_use_) {
    // What another kind of machine would download is that machine's to check.
    if (arguments.locked && !builder::bears_on_this_host(what)) continue;
    const std::string drift = builder::describe_drift(stored_, what, pin);
    if (!drift.empty()) drifts.push_back({fmt::format("{}: {}", path_.string(), drift), {}});
    pins_[what] = pin;
  }
  if (arguments.locked && !drifts.empty()) {
    drifts.back().hint = kUpdateHint;
    throw Error(Fault::usage, std::move(drifts));
  }
}

void Lock::drop_unused() {
  std::erase_if(pins_, [&](const auto& entry) {
    const builder::Pinned& what = entry.first;
    // Only that host can tell what is installed there.
    const bool is_installed_elsewhere = !what.target.empty() && !builder::bears_on_this_host(what);
    return !in_use_.contains(what) && !is_installed_elsewhere;
  });
}

bool Lock::save() const {
  if (pins_ == stored_) return false;
  for (const auto& [what, pin] : pins_) {
    const std::string drift = builder::describe_drift(stored_, what, pin);
    if (drift.empty() || !stored_.contains(what) || !builder::bears_on_this_host(what)) continue;
    log::warning(fmt::format("{}: {}; the file now has this one", path_.string(), drift));
  }
  replace_file(path_, builder::lock_text(pins_));
  return true;
}

Subcommand lock_command(Arguments& arguments) {
  return {
      .name = "lock",
      .summary = "Pin forge, the recipes and the toolchains in forge.lock, without building",
      .examples = {"forge lock", "forge lock --locked"},
      .flags = all_of({
          {
              target_flag(arguments, "T[,T...]", "What to pin for (default: forge.yaml's targets)")
                  .key("targets")
                  .required(),
              with_flag(arguments),
              locked_flag(arguments),
          },
          profile_flags(arguments),
      }),
      .run = [&arguments] { return lock_project(arguments); },
  };
}

}  // namespace forge::cli
