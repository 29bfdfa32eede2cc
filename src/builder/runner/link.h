#pragma once

#include <vector>

#include "builder/link/archive.h"
#include "builder/runner/launch.h"

namespace forge::builder {

// Links the C `sources` and the archive into a program that the runner can run, and builds its
// loader if it has one. Besides the profile's imports, the sources may call fopen, fread, fwrite,
// fclose, exit and the system's monotonic clock.
Executable link_for_runner(const Workspace& workspace, const Profile& profile, const Runner& runner,
                           const std::vector<SourceFile>& sources, const fs::path& archive);

}  // namespace forge::builder
