#pragma once

#include <map>
#include <string>

#include "support/files.h"

namespace forge::package {

// What one file of the output holds: a text, or a copy of a file that may be large.
struct OutputFile {
  std::string sha256;
  std::string text = {};
  fs::path original = {};

  static OutputFile of_text(std::string text);
  static OutputFile copy_of(const fs::path& original);
};

// Both are by path below an output folder, with forward slashes.
using OutputFiles = std::map<std::string, OutputFile>;
using FileHashes = std::map<std::string, std::string>;

// Adds `more` to `files`, below a folder.
void add_below(const std::string& folder, OutputFiles more, OutputFiles& files);

}  // namespace forge::package
