#pragma once

#include <string>
#include <string_view>

#include "builder/runner/launch.h"

// Runs a program on another machine, which needs only sshd and a POSIX shell.
namespace forge::builder {

// Whether the target's machines can be such a machine.
bool supports_ssh(const Profile& profile);

// `url` is ssh://[USER@]HOST[:PORT]. The rest comes from the user's own settings for ssh.
Runner ssh_runner(const Profile& profile, const std::string& url);

Outcome launch_over_ssh(const Runner& runner, const fs::path& program, std::string_view inputs);

}  // namespace forge::builder
