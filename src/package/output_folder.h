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
  static OutputFile copy_of(const fs::path& original);
};

// By path below a target's folder, with forward slashes.
using OutputFiles = std::map<std::string, OutputFile>;

// Adds `more` to `files`, below a folder.
void add_below(const std::string& folder, OutputFiles more, OutputFiles& files);

struct FolderChanges {
  std::vector<std::string> written;  // in this order, so the record of the others comes last
  std::vector<std::string> removed;
};

// What a build changes in a target's folder, which may also hold the user's files, or a library of
// another name. An example that the user changed is kept, with a warning. It is a usage error if
// a file is in the way that no manifest lists.
//
// `outdated` are removed if a manifest shows them to be forge's, and the build has none.
FolderChanges changes_for_build(const fs::path& folder, const std::string& library,
                                const OutputFiles& files,
                                const std::vector<std::string>& outdated = {});

// Files on their way into a folder. A new folder appears whole. In one that is there, each file is
// replaced by rename.
class StagedOutput {
 public:
  // Writes them aside.
  StagedOutput(fs::path folder, const OutputFiles& files, FolderChanges changes);

  // Only renames and removes, so it needs no more room on the disk.
  void put_in_place() const;

 private:
  fs::path staged() const { return scratch_->path() / "package"; }

  fs::path folder_;
  bool is_new_;
  FolderChanges changes_;
  std::optional<ScratchFolder> scratch_;
};

}  // namespace forge::package
