#include "support/host.h"

#include <uv.h>

#include <array>
#include <cstdlib>
#include <sstream>

#include "support/error.h"

namespace forge::host {
namespace {

fs::path home_folder() {
  std::array<char, 4096> path{};
  size_t size = path.size();
  if (uv_os_homedir(path.data(), &size) != 0) {
    throw Error(Fault::usage, "this user has no home folder", "set HOME");
  }
  return path.data();
}

fs::path variable_or_below_home(const std::string& name, const fs::path& below_home) {
  const auto value = variable(name);
  return value ? fs::path(*value) : home_folder() / below_home;
}

}  // namespace

std::string_view os() {
#if defined(_WIN32)
  return "windows";
#elif defined(__APPLE__)
  return "macos";
#else
  return "linux";
#endif
}

std::string_view arch() {
#if defined(__x86_64__) || defined(_M_X64)
  return "x86_64";
#elif defined(__aarch64__) || defined(_M_ARM64)
  return "arm64";
#elif defined(__arm__)
  return "arm";
#else
  return "unknown";
#endif
}

int core_count() {
  return static_cast<int>(uv_available_parallelism());
}

bool has_terminal() {
  return uv_guess_handle(2) == UV_TTY && variable("TERM") != "dumb";
}

std::optional<std::string> variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::vector<fs::path> split_folders(const std::string& text) {
  std::vector<fs::path> folders;
  std::istringstream list(text);
  for (std::string folder; std::getline(list, folder, os() == "windows" ? ';' : ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

std::vector<fs::path> folders_in_variable(const std::string& name) {
  return split_folders(variable(name).value_or(""));
}

fs::path cache_folder() {
  if (os() == "windows") return variable_or_below_home("LOCALAPPDATA", "AppData/Local");
  return variable_or_below_home("XDG_CACHE_HOME", os() == "macos" ? "Library/Caches" : ".cache");
}

fs::path config_folder() {
  if (os() == "windows") return variable_or_below_home("APPDATA", "AppData/Roaming");
  return variable_or_below_home("XDG_CONFIG_HOME", ".config");
}

std::string program_file(std::string_view name) {
  const bool has_suffix = name.ends_with(".exe") || name.ends_with(".EXE");
  return std::string(name) + (os() == "windows" && !has_suffix ? ".exe" : "");
}

}  // namespace forge::host
