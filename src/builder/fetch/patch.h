#pragma once

#include <string>

#include "support/files.h"

namespace forge::builder {

// A unified diff, as `git diff` and `diff -ru` write it.
struct Patch {
  std::string name;
  std::string text;
  std::string sha256;
};

// Neither its text nor its hash depends on the line ends that the file was checked out with.
Patch read_patch(const std::string& name, std::string text);

// As `patch -p1 --fuzz=0` would: a hunk may have moved, but each of its lines must match. A file
// keeps its own line ends. Any failure is a usage error, and leaves the folder partly changed.
void apply_patch(const Patch& patch, const fs::path& folder);

}  // namespace forge::builder
