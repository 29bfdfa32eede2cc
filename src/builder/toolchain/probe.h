#pragma once

#include "builder/config/profile.h"
#include "builder/toolchain/toolchain.h"
#include "builder/workspace.h"

namespace forge::builder {

// Takes a few lines of C++ through every step of a library's build, and through the audit, past any
// cache. They include the system headers that the runtime does. Throws what a build would.
void compile_probe(const Workspace& workspace, const Profile& profile);

}  // namespace forge::builder
