#include "builder/runner/launch.h"

#include "builder/engine/environment.h"
#include "builder/runner/ssh.h"
#include "support/embedded_files.h"
#include "support/scratch.h"
#include "support/text.h"

namespace forge::builder {
namespace {

// A prefix of forge's own leaves the user's as it is. Without Mono and Gecko, it asks no questions.
Environment wine_environment(const fs::path& home) {
  Environment environment = inherited_environment();
  environment["WINEPREFIX"] = fs::absolute(home / "wine").string();
  environment["WINEDEBUG"] = "-all";
  environment["WINEDLLOVERRIDES"] = "mscoree,mshtml,winemenubuilder.exe=";
  return environment;
}

}  // namespace

Outcome launch(const Runner& runner, const Executable& executable, std::string_view inputs,
               const fs::path& home) {
  if (runner.name == "ssh") return launch_over_ssh(runner, executable.program, inputs);

  // Names within the current folder mean the same to Windows, wine and WASI as to forge.
  const ScratchFolder scratch;
  const fs::path& folder = scratch.path();
  write_file(folder / "inputs", inputs);
  Words files = {"inputs", "results"};
  Command command = {.arguments = runner.command_prefix, .folder = folder};

  if (runner.name == "simulator") {
    for (std::string& file : files) file = (folder / file).string();  // it starts elsewhere
  } else if (runner.name == "wine") {
    command.environment = wine_environment(home);
  } else if (runner.name == "node") {
    write_file(folder / "wasi.mjs", embedded_file("builder/runner/programs/wasi.mjs"));
    command.arguments.emplace_back("wasi.mjs");
  } else if (runner.name == "qemu" || runner.name == "loader") {
    // The host's LD_PRELOAD, LD_LIBRARY_PATH and QEMU_CPU must not reach the target's program.
    command.environment = Environment();
    if (!runner.loader_limit.empty()) (*command.environment)["LOADER_LIMIT"] = runner.loader_limit;
  }
  if (!executable.loader.empty()) {
    command.arguments.push_back(fs::absolute(executable.loader).string());
  }
  command.arguments.push_back(fs::absolute(executable.program).string());
  append(command.arguments, files);

  Outcome outcome = {run_process(command), {}};
  if (fs::exists(folder / "results")) outcome.results = read_file(folder / "results");
  return outcome;
}

}  // namespace forge::builder
