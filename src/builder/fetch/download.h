#pragma once

#include <string>
#include <vector>

#include "builder/workspace.h"
#include "config/node.h"

namespace forge::builder {

// An archive that is pinned by its hash.
struct Download {
  Words urls;       // upstream's, and then those of copies
  std::string pip;  // in place of a URL: a requirement, for the user's own pip to fetch
  std::string sha256;
  Words file_names;    // what a mirror may call it; forge keeps it under the first
  std::string folder;  // the part that is wanted; by default, the only folder at its top
};

Download read_download(const config::Node& settings);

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
