#include "support/file_lock.h"

#include <fmt/format.h>
#include <uv.h>

#ifndef _WIN32
#include <sys/file.h>
#endif

#include "support/error.h"

namespace forge {

FileLock::FileLock(const fs::path& file) {
  uv_fs_t request;
  descriptor_ = uv_fs_open(nullptr, &request, file.string().c_str(), UV_FS_O_RDWR | UV_FS_O_CREAT,
                           0666, nullptr);
  uv_fs_req_cleanup(&request);
  if (descriptor_ < 0) {
    throw Error(Fault::tool,
                fmt::format("cannot write {}: {}", file.string(), uv_strerror(descriptor_)));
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

}  // namespace forge
