#pragma once

#include <optional>

#include "support/file_lock.h"

namespace forge {

// A new, empty folder that is removed with all that it holds. If its process is killed, the next
// one that makes a scratch folder in the same place removes it.
class ScratchFolder {
 public:
  // To publish from it, put it on the same disk as the destination.
  explicit ScratchFolder(const fs::path& parent = fs::temp_directory_path());
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  std::optional<FileLock> in_use_;
};

// Removes the scratch folders in `parent` whose processes have ended.
void reclaim_scratch_folders(const fs::path& parent);

// For an entry of such a `parent`: whether it holds a scratch folder whose process still runs.
bool is_scratch_folder_in_use(const fs::path& holder);

// Moves a finished file or folder into place in one step, so that nobody sees half of it. A file
// replaces the one that is there. A folder yields to one: another process did the same work first.
void publish(const fs::path& finished, const fs::path& destination);

// Writes a file aside and publishes it, so that a failure leaves the earlier one as it was.
void replace_file(const fs::path& path, std::string_view contents);

}  // namespace forge
