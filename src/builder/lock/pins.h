#pragma once

#include "builder/lock/lock_file.h"
#include "builder/workspace.h"

namespace forge::builder {

// What these targets would be built with. A toolchain that forge downloads is pinned for every kind
// of host, so that a file from a Mac holds on a Linux runner. Any other is looked for on this
// machine, and pinned for its kind alone.
Pins pins_in_use(const Workspace& workspace, const Words& targets, const Words& recipes,
                 const std::string& forge_version);

// False for the toolchains of other kinds of host.
bool bears_on_this_host(const Pinned& what);

}  // namespace forge::builder
