#pragma once

#include <optional>
#include <string>

#include "builder/config/profile.h"
#include "support/host.h"

namespace forge::builder {

// How a machine runs a target's programs. docs/reference/targets.md has the table.
struct Runner {
  std::string name;           // as --runner spells it: "qemu"
  std::string description;    // "natively", or "under qemu-arm -cpu cortex-a7"
  bool emulated = false;      // if so, its times are not the device's
  Words command_prefix = {};  // goes before the program, or before its loader
  // zig links the program by its `harness` commands, which need no library of the target's.
  bool standalone = false;
  std::string loader_target = {};  // the built-in profile that the loader is built for, if any
  bool standalone_loader = false;
  std::string loader_limit = {};  // the newest instruction set that the loader admits to, if any
};

struct Host {
  std::string os = std::string(host::os());
  std::string arch = std::string(host::arch());
};

// `choice` is a runner's name, ssh://[USER@]HOST[:PORT], or empty for the best that is installed.
// It builds nothing. If there is no way, a tool error says what to install, or what to do instead.
Runner find_runner(const Profile& profile, const std::string& choice = {}, const Host& host = {});

// A runner on which a library should take the path of that instruction set, if this machine has
// one. A `choice` of real hardware rules out emulators.
std::optional<Runner> find_runner_for_path(const Profile& profile, const std::string& path,
                                           const std::string& choice = {}, const Host& host = {});

}  // namespace forge::builder
