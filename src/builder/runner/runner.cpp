#include "builder/runner/runner.h"

#include <fmt/core.h>

#include "support/error.h"

namespace forge::builder {
namespace {

[[noreturn]] void throw_missing(const Profile& profile, std::string_view what) {
  std::string hint = "install it, or change `emulator` in a profile that extends this one";
  if (!profile.emulator->packages.empty()) {
    hint = "on Debian: sudo apt-get install " + command_line(profile.emulator->packages);
  }
  throw Error(Fault::tool, fmt::format("cannot run {} here without {}", profile.name, what), hint);
}

}  // namespace

ProcessResult Runner::run(const fs::path& program,
                          const std::vector<std::string>& arguments) const {
  Command command{launcher};
  command.arguments.push_back(program.string());
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  // The host's LD_PRELOAD, LD_LIBRARY_PATH and QEMU_CPU must not reach the target's program.
  if (is_emulator()) command.environment = Environment();
  return run_process(command);
}

Runner find_runner(const Profile& profile) {
  if (profile.is_native()) return {{}, "natively"};
  if (!profile.emulator) {
    throw Error(
        Fault::tool, fmt::format("forge has no way to run {} on this machine", profile.name),
        fmt::format("use --target host, or rpi64 for 64-bit Arm code under an emulator; to "
                    "try a device, build the example/ that `forge build --target {}` writes",
                    profile.name));
  }
  const Emulator& emulator = *profile.emulator;
  const std::optional<fs::path> program = find_program(emulator.program);
  if (!program) throw_missing(profile, fmt::format("the emulator {}", emulator.program));

  Runner runner{{program->string()}, "under " + emulator.program};
  if (!emulator.cpu.empty()) {
    runner.launcher.insert(runner.launcher.end(), {"-cpu", emulator.cpu});
    runner.description += " -cpu " + emulator.cpu;
  }
  if (!emulator.sysroot.empty()) {
    // A cross binutils package makes the folder too, but puts no C library in it.
    if (!fs::exists(fs::path(emulator.sysroot) / "lib" / "libc.so.6")) {
      throw_missing(profile, fmt::format("its C library in {}", emulator.sysroot));
    }
    runner.launcher.insert(runner.launcher.end(), {"-L", emulator.sysroot});
  }
  return runner;
}

}  // namespace forge::builder
