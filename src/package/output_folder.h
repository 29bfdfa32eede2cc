#pragma once

#include <optional>
#include <string>
#include <vector>

#include "package/output_file.h"
#include "support/scratch.h"

// How forge writes into a folder that may also hold the user's files.
//
// A record in the folder has the SHA-256 of each file that forge wrote there; see folder_record.h.
// So a file is forge's if its hash is the recorded one, edited if it is another, and the user's if
// it is not listed.
//
//   the file is   and is wanted                        and is obsolete
//   forge's       is replaced if it differs            is removed
//   edited        see OnEdit; an example is kept       is kept
//   the user's    is a conflict if it differs          is kept
namespace forge::package {

// What becomes of an edited file.
enum class OnEdit {
  // It is a build artifact, so it is damaged or left from an interrupted build.
  replace,
  // It is kept while forge has nothing new for it, and is a conflict after that.
  refuse,
  // The same, but each file in conflict is renamed to FILE.orig, and nothing is refused.
  back_up,
};

struct FolderUpdate {
  fs::path folder;
  OutputFiles files;    // all that are wanted, with the new record
  FileHashes recorded;  // what the present record says, with its own hash
  std::vector<std::string> obsolete;
  OnEdit on_edit = OnEdit::refuse;
};

// An update on its way into its folder. A new folder appears whole. In one that is there, each file
// is replaced by rename, and the record last.
class StagedUpdate {
 public:
  // Writes the files aside. A conflict is a usage error, and the folder is then as it was.
  explicit StagedUpdate(const FolderUpdate& update);

  // Only renames and removes, so it needs no more room on the disk.
  void commit() const;

 private:
  void plan_wanted(const FolderUpdate& update, const std::string& path);
  void plan_obsolete(const FolderUpdate& update, const std::string& path);
  fs::path staged() const { return scratch_->path() / "package"; }

  fs::path folder_;
  bool is_new_;
  std::vector<std::string> written_;
  std::vector<std::string> removed_;
  std::vector<std::string> conflicts_;  // these are among the written ones
  std::vector<std::string> warnings_;
  std::optional<ScratchFolder> scratch_;
};

// For a generated project or a Swift package, which people commit and edit. `kind` is "xcode" or
// the like, and `name` the library's. What forge wrote before and no longer needs is obsolete.
void write_generated_folder(const fs::path& folder, const std::string& kind,
                            const std::string& name, OutputFiles files, bool force);

}  // namespace forge::package
