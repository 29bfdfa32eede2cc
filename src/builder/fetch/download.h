#pragma once

#include <string>
#include <vector>

#include "builder/config/download.h"
#include "builder/workspace.h"

namespace forge::builder {

struct FetchedArchive {
  const Download* download;
  fs::path path;
};

// Finds any one of the alternatives, with the right hash: among the earlier downloads, then in the
// mirror, then upstream. `title` names it for people. If none can be had, the error lists each try.
FetchedArchive fetch(const Workspace& workspace, const std::string& title,
                     const std::vector<Download>& alternatives);

// The same, but it ends up in `folder`, where no other file is replaced.
FetchedArchive fetch_into(const fs::path& folder, const Workspace& workspace,
                          const std::string& title, const std::vector<Download>& alternatives);

}  // namespace forge::builder
