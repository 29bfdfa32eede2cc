#pragma once

#include <string>

#include "package/output_folder.h"

namespace forge::package {

// A folder that people commit and edit, and that forge may write again.
struct ProjectFolder {
  fs::path path;
  std::string kind;  // "xcode"
  std::string name;  // the library's
  OutputFiles files;
};

// Writes the files, and a record of their hashes by which the next run knows what was edited.
//
// An edited file is kept, with a warning, if it is an example or if forge has nothing new for it.
// Otherwise that is a usage error and nothing is written; with `force`, the edited file is renamed
// instead. Files that forge wrote before and no longer needs are removed, unless they were edited.
void write_project_folder(ProjectFolder project, bool force);

}  // namespace forge::package
