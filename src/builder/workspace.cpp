#include "builder/workspace.h"

#include "support/byte_size.h"
#include "support/host.h"
#include "support/text.h"

namespace forge::builder {
namespace {

fs::path folder_from(const std::string& variable, const fs::path& below_user_cache) {
  const auto value = host::variable(variable);
  const fs::path folder =
      fs::absolute(value ? fs::path(*value) : host::cache_folder() / below_user_cache)
          .lexically_normal();
  return folder.has_filename() ? folder : folder.parent_path();
}

std::vector<fs::path> settings_folders(const std::vector<std::string>& from_flags) {
  std::vector<fs::path> folders(from_flags.begin(), from_flags.end());
  append(folders, host::folders_in_variable("FORGE_CONFIG"));
  for (const fs::path& folder : folders) {
    if (!fs::is_directory(folder)) {
      config::refuse(
          folder.string(), "no such folder",
          "--config and FORGE_CONFIG name folders that hold profiles/, toolchains/ or recipes/");
    }
  }
  folders.push_back(host::config_folder() / "forge");

  // A file that is found twice would be merged twice when it extends its own name.
  std::vector<fs::path> distinct;
  std::vector<fs::path> seen;
  for (const fs::path& folder : folders) {
    std::error_code missing;
    const fs::path real = fs::canonical(folder, missing);
    if (missing || contains(seen, real)) continue;
    seen.push_back(real);
    distinct.push_back(folder);
  }
  return distinct;
}

}  // namespace

Workspace open_workspace(const std::vector<std::string>& config_folders, int jobs) {
  return {.registry = Registry(settings_folders(config_folders)),
          .home = folder_from("FORGE_HOME", "forge/home"),
          .cache = folder_from("FORGE_CACHE", "forge/cache"),
          .mirror = host::variable("FORGE_MIRROR").value_or(""),
          .jobs = jobs > 0 ? jobs : host::core_count(),
          .offline = host::variable("FORGE_OFFLINE").value_or("0") != "0",
          .launcher = host::variable("FORGE_LAUNCHER").value_or(""),
          .cache_limit = parse_byte_size(host::variable("FORGE_CACHE_LIMIT").value_or("5GB"),
                                         "FORGE_CACHE_LIMIT")};
}

}  // namespace forge::builder
