#pragma once

#include "builder/workspace.h"
#include "cli/options/arguments.h"

namespace forge::cli {

// With all that builder_flags() set.
builder::Workspace workspace_for(const Arguments& arguments);

}  // namespace forge::cli
