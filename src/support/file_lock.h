#pragma once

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

 private:
  bool take(Kind kind, bool wait) const;

  int descriptor_;
};

}  // namespace forge
