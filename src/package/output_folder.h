#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/scratch.h"

namespace forge::package {

// What one file of a package holds: a text, or a copy of a file that may be large.
struct OutputFile {
  std::string sha256;
  std::string text = {};
  fs::path original = {};

  static OutputFile of_text(std::string text);
};

// By path below a target's folder, with forward slashes.
using OutputFiles = std::map<std::string, OutputFile>;

// A package's files, its manifest among them, on their way into a folder.
//
// A new folder appears whole. In one that is there, each file that differs is replaced by rename,
// the manifest last, and nothing is deleted: the folder may hold the user's files, or a library of
// another name. An example that the user changed is kept, with a warning.
class StagedOutput {
 public:
  // Writes them aside. It is a usage error if files are in the way and no manifest shows the folder
  // to be forge's.
  StagedOutput(fs::path folder, const OutputFiles& files);

  // Only renames, so it needs no more room on the disk.
  void put_in_place() const;

 private:
  fs::path staged() const { return scratch_->path() / "package"; }

  fs::path folder_;
  bool is_new_;
  std::vector<std::string> changed_;
  std::optional<ScratchFolder> scratch_;
};

}  // namespace forge::package
