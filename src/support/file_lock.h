#pragma once

#include <optional>

#include "support/files.h"

namespace forge {

// A lock that processes share through a file. The system releases it when its holder ends, however
// that happens, and children do not inherit it.
class FileLock {
 public:
  enum class Kind { shared, exclusive };

  // Makes the file if need be, and does not lock it yet. A failure is a tool error.
  explicit FileLock(const fs::path& file);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

  // Both are false on a disk that has no locks.
  bool try_lock(Kind kind) const { return take(kind, false); }
  bool wait_for_lock(Kind kind) const { return take(kind, true); }

  // False once the file that was opened has been removed, even if another has taken its name.
  bool is_at(const fs::path& file) const;

 private:
  bool take(Kind kind, bool wait) const;

  int descriptor_;
};

// Makes a folder if need be, and waits until no other process holds this lock on it. Except on
// Windows, the lock's file is there only while it is held.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  fs::path file_;
  std::optional<FileLock> lock_;
};

}  // namespace forge
