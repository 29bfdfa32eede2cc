#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace forge {

struct ZipEntry {
  std::string path;  // with forward slashes
  std::string bytes;
};

// The same entries give the same file: each has one fixed time and mode. A failure is a tool error.
void write_zip(const fs::path& file, const std::vector<ZipEntry>& entries);

// The entries that have one of these paths, from a zip archive that may follow other data. Throws
// if it is damaged, or if they hold more than `most_bytes` in all.
std::vector<ZipEntry> read_zip(std::string_view bytes, const std::set<std::string>& paths,
                               size_t most_bytes);

}  // namespace forge
