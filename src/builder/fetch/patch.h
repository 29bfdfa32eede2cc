#pragma once

#include "builder/config/recipe.h"
#include "support/files.h"

namespace forge::builder {

// As `patch -p1 --fuzz=0` would: a hunk may have moved, but each of its lines must match. A file
// keeps its own line ends. Any failure is a usage error, and leaves the folder partly changed.
void apply_patch(const Patch& patch, const fs::path& folder);

}  // namespace forge::builder
