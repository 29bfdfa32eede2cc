#pragma once

#include <string>
#include <vector>

#include "support/files.h"

namespace forge {

struct ZipEntry {
  std::string path;  // with forward slashes
  std::string bytes;
};

// The same entries give the same file: each has one fixed time and mode. A failure is a tool error.
void write_zip(const fs::path& file, const std::vector<ZipEntry>& entries);

}  // namespace forge
