#include "support/file_lock.h"

#include <uv.h>

#ifndef _WIN32
#include <sys/file.h>
#endif

#include "support/error.h"
#include "support/files.h"

namespace forge {

FileLock::FileLock(const fs::path& file) {
  uv_fs_t request;
  descriptor_ = uv_fs_open(nullptr, &request, file.string().c_str(), UV_FS_O_RDWR | UV_FS_O_CREAT,
                           0666, nullptr);
  uv_fs_req_cleanup(&request);
  if (descriptor_ < 0) {
    throw write_error(file, uv_strerror(descriptor_));
  }
}

FileLock::~FileLock() {
  uv_fs_t request;
  uv_fs_close(nullptr, &request, descriptor_, nullptr);
  uv_fs_req_cleanup(&request);
}

bool FileLock::take(Kind kind, bool wait) const {
#ifdef _WIN32
  OVERLAPPED start{};
  const DWORD flags = (kind == Kind::exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0) |
                      (wait ? 0 : LOCKFILE_FAIL_IMMEDIATELY);
  return LockFileEx(uv_get_osfhandle(descriptor_), flags, 0, 1, 0, &start) != 0;
#else
  const int flags = (kind == Kind::exclusive ? LOCK_EX : LOCK_SH) | (wait ? 0 : LOCK_NB);
  return flock(descriptor_, flags) == 0;
#endif
}

bool FileLock::is_at(const fs::path& file) const {
  uv_fs_t opened;
  uv_fs_t named;
  const int opened_status = uv_fs_fstat(nullptr, &opened, descriptor_, nullptr);
  const int named_status = uv_fs_stat(nullptr, &named, file.string().c_str(), nullptr);
  const bool is_same =
      opened_status == 0 && named_status == 0 && opened.statbuf.st_ino == named.statbuf.st_ino;
  uv_fs_req_cleanup(&opened);
  uv_fs_req_cleanup(&named);
  return is_same;
}

FolderLock::FolderLock(const fs::path& folder) : file_(folder / ".forge-lock") {
  std::error_code reported_by_the_lock;
  fs::create_directories(folder, reported_by_the_lock);
  // The last holder removes the file, so whoever waited on that one starts again.
  while (lock_.emplace(file_).wait_for_lock(FileLock::Kind::exclusive) && !lock_->is_at(file_)) {
  }
}

FolderLock::~FolderLock() {
#ifndef _WIN32  // where nobody can open a name while a removed file of that name is open
  std::error_code only_leaves_litter;
  fs::remove(file_, only_leaves_litter);
#endif
}

}  // namespace forge
