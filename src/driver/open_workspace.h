#pragma once

#include "builder/workspace.h"
#include "driver/specs.h"

namespace forge::driver {

// The spec, laid over what the environment's FORGE_ variables say.
builder::Workspace open_workspace(const BuildSpec& build);

}  // namespace forge::driver
