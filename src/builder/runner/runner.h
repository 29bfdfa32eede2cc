#pragma once

#include <string>
#include <vector>

#include "builder/profile.h"
#include "support/process.h"

namespace forge::builder {

// How this machine runs a target's programs.
struct Runner {
  std::vector<std::string> launcher;  // goes before the program; empty for none
  std::string description;            // "natively", or "under qemu-arm -cpu cortex-a7"

  bool is_emulator() const { return !launcher.empty(); }
  ProcessResult run(const fs::path& program, const std::vector<std::string>& arguments) const;
};

// Throws a tool error that says what to install, or what to do instead, if there is no way.
Runner find_runner(const Profile& profile);

}  // namespace forge::builder
