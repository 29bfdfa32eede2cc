#pragma once

#include "support/files.h"

namespace forge::tensorflow {

// A checkpoint's prefix, from the prefix itself, one of its files, or its folder.
fs::path find_checkpoint_prefix(const fs::path& path);

}  // namespace forge::tensorflow
