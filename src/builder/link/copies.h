#pragma once

#include <set>
#include <string>

#include "builder/config/profile.h"
#include "builder/workspace.h"

namespace forge::builder {

// Which of the copies that a library's microkernels declare it is built with.
struct Copies {
  Words held;               // instruction sets beyond the baseline, the oldest first
  Words missing;            // those of this architecture that the profile or the compiler lacks
  bool has_recent = false;  // see Extension
};

// `sources` are as needed_sources() gives them. It may try the compiler out.
Copies choose_copies(const Workspace& workspace, const Profile& profile,
                     const std::set<std::string>& sources);

}  // namespace forge::builder
