#include "builder/engine/compiler_launcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/forwarder.h"
#include "support/this_process.h"

namespace forge::builder {
namespace {

// The starts of the names: their own, where their settings lie, and how they reach a remote store.
constexpr std::array<std::string_view, 17> kVariables = {
    "CCACHE_",     "SCCACHE_",     "DISTCC_",       "ICECC_",      "BUILDCACHE_", "XDG_",
    "APPDATA",     "LOCALAPPDATA", "SSH_AUTH_SOCK", "AWS_",        "ACTIONS_",    "http_proxy",
    "https_proxy", "no_proxy",     "HTTP_PROXY",    "HTTPS_PROXY", "NO_PROXY"};

// As the "cc" of `zig cc`.
bool is_subcommand(const std::string& word) {
  return word == "cc" || word == "c++" || word == "clang";
}

}  // namespace

CompilerLauncher::CompilerLauncher(const Workspace& workspace)
    : scripts_(workspace.home / "launch") {
  const auto found = find_program(workspace.launcher);
  if (!found) {
    throw Error(Fault::tool, fmt::format("the launcher '{}' is not installed", workspace.launcher),
                "--launcher and FORGE_LAUNCHER take one program, by its path or its name on PATH");
  }
  program_ = *found;
}

Words CompilerLauncher::wrap(Words compile) const {
  // sccache examines a compiler by running its first word alone.
  if (program_.stem() == "sccache" && compile.size() > 1 && is_subcommand(compile[1])) {
    compile[1] = forwarder_to({compile[0], compile[1]}, scripts_).string();
    compile.erase(compile.begin());
  }
  compile.insert(compile.begin(), program_.string());
  return compile;
}

Environment CompilerLauncher::environment() {
  Environment environment = own_environment();
  std::erase_if(environment, [](const auto& variable) {
    return std::ranges::none_of(
        kVariables, [&](std::string_view start) { return variable.first.starts_with(start); });
  });
  // Each build has a new work folder, which ccache would hash along with any debug information.
  if (!environment.contains("CCACHE_HASHDIR")) environment.emplace("CCACHE_NOHASHDIR", "1");
  return environment;
}

}  // namespace forge::builder
