#pragma once

#include <string>
#include <vector>

#include "support/files.h"

namespace forge {

struct StampedFile {
  fs::path path;
  std::string stamp;  // changes whenever the file is written, even if its old time is put back
};

// The files that are, or lie below, the roots, in a fixed order. Links are followed, each folder is
// visited once, and what cannot be read is left out.
std::vector<StampedFile> files_below(const std::vector<fs::path>& roots);

}  // namespace forge
