#include "driver/open_workspace.h"

namespace forge::cli {

builder::Workspace workspace_for(const Arguments& arguments) {
  builder::Workspace workspace = builder::open_workspace(arguments.config_folders, arguments.jobs);
  workspace.offline |= arguments.offline;
  workspace.explain = arguments.explain;
  if (!arguments.launcher.empty()) workspace.launcher = arguments.launcher;
  for (const auto& [key, setting] : arguments.profile_keys) {
    for (const auto& [target, value] : setting.values) {
      workspace.registry.override_profile(target, key, value);
    }
  }
  for (const auto& [target, value] : arguments.runner.values) {
    if (!target.empty()) workspace.registry.check_target({target, value.place});
  }
  if (arguments.debug_info) {
    workspace.registry.override_profile("", "debug_info", {"true", "--debug-info"});
  }
  return workspace;
}

}  // namespace forge::cli
