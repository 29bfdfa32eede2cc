#pragma once

#include "builder/fetch/download.h"

namespace forge::builder {

// Unpacks into an empty folder, and returns the part that is wanted. An archive with a path or a
// link that leads out of the folder is refused.
fs::path unpack(const FetchedArchive& archive, const fs::path& folder);

}  // namespace forge::builder
