#pragma once

#include <vector>

#include "support/files.h"

namespace forge::feed {

struct SampleFiles {
  std::vector<fs::path> samples;  // in the same order on every system
  std::vector<fs::path> others;   // such as a list of labels among photos
};

// The file itself, or the files below a folder. There, the samples are those of the commonest kind,
// by their names. Hidden files and those that file managers leave behind are in neither list.
SampleFiles sample_files(const fs::path& path);

}  // namespace forge::feed
