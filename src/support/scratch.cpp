#include "support/scratch.h"

#include <fmt/format.h>
#include <uv.h>

#include <chrono>
#include <thread>

#include "support/error.h"
#include "support/files.h"
#include "support/log.h"

namespace forge {
namespace {

// A scratch folder is <parent>/.forge-XXXXXX/files. The lock beside it is taken before it is made,
// so one that is there and not locked is abandoned.
constexpr std::string_view kPrefix = ".forge-";
constexpr const char* kFiles = "files";
constexpr const char* kLock = "forge-scratch.lock";

// The lock goes last, so that a removal that is cut short can be finished.
void remove_holder(const fs::path& holder, std::optional<FileLock>& lock) {
  std::error_code error;
  fs::remove_all(holder / kFiles, error);
  lock.reset();
  if (error) return;
  fs::remove(holder / kLock, error);
  fs::remove(holder, error);
}

void reclaim(const fs::path& holder) try {
  if (fs::is_symlink(holder) || !fs::exists(holder / kFiles)) return;
  if (!fs::is_regular_file(fs::symlink_status(holder / kLock))) return;
  std::optional<FileLock> lock(holder / kLock);
  if (lock->try_lock(FileLock::Kind::exclusive)) remove_holder(holder, lock);
} catch (const std::runtime_error& others) {  // another user's, or another process was first
  log::detail(others.what());
}

// A virus scanner or an indexer opens new files, and Windows then refuses to rename them or their
// folder. A toolchain's thousands of files take it longest.
bool is_retryable(const std::error_code& error, bool is_folder, std::chrono::milliseconds waited) {
  const bool may_be_open =
      error == std::errc::permission_denied || error == std::errc::device_or_resource_busy;
  return may_be_open && waited < std::chrono::seconds(is_folder ? 60 : 5);
}

}  // namespace

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::error_code error;
  fs::create_directories(parent, error);
  reclaim_scratch_folders(parent);
  const std::string pattern = (fs::absolute(parent) / kPrefix).string() + "XXXXXX";
  uv_fs_t request;
  const int status = uv_fs_mkdtemp(nullptr, &request, pattern.c_str(), nullptr);
  if (status == 0) path_ = fs::path(request.path) / kFiles;
  uv_fs_req_cleanup(&request);
  if (status != 0) {
    throw Error(Fault::tool, fmt::format("cannot make a folder in {}: {}", parent.string(),
                                         error ? error.message() : uv_strerror(status)));
  }
  try {
    in_use_.emplace(path_.parent_path() / kLock).try_lock(FileLock::Kind::exclusive);
    fs::create_directory(path_);
  } catch (...) {
    remove_holder(path_.parent_path(), in_use_);
    throw;
  }
}

ScratchFolder::~ScratchFolder() {
  remove_holder(path_.parent_path(), in_use_);
}

void reclaim_scratch_folders(const fs::path& parent) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
    if (entry.path().filename().string().starts_with(kPrefix)) reclaim(entry);
  }
}

bool is_scratch_folder_in_use(const fs::path& holder) try {
  return fs::exists(holder / kFiles) && fs::exists(holder / kLock) &&
         !FileLock(holder / kLock).try_lock(FileLock::Kind::exclusive);
} catch (const std::runtime_error&) {  // another user's
  return true;
}

void publish(const fs::path& finished, const fs::path& destination) {
  std::error_code error;
  fs::create_directories(destination.parent_path(), error);
  constexpr std::chrono::milliseconds kPause(100);
  const bool is_folder = fs::is_directory(finished);
  for (std::chrono::milliseconds waited(0);; waited += kPause) {
    fs::rename(finished, destination, error);
    if (!error || (is_folder && fs::is_directory(destination))) return;
    if (!is_retryable(error, is_folder, waited)) break;
    std::this_thread::sleep_for(kPause);
  }
  throw write_error(destination, error.message());
}

void replace_file(const fs::path& path, std::string_view contents) {
  // Such as /dev/stdout, which a rename would destroy.
  if (fs::is_other(path)) return write_file(path, contents);
  const fs::path file = fs::weakly_canonical(fs::absolute(path));
  const ScratchFolder scratch(file.parent_path());
  write_file(scratch.path() / file.filename(), contents);
  publish(scratch.path() / file.filename(), file);
}

}  // namespace forge
