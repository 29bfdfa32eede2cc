#include "support/file_tree.h"

#include <fmt/format.h>
#include <uv.h>

#include <optional>
#include <set>

namespace forge {
namespace {

std::optional<uv_stat_t> status_of(const fs::path& path) {
  uv_fs_t request;
  const int result = uv_fs_stat(nullptr, &request, path.string().c_str(), nullptr);
  const uv_stat_t status = request.statbuf;
  uv_fs_req_cleanup(&request);
  return result == 0 ? std::optional(status) : std::nullopt;
}

void collect(const fs::path& path, std::set<fs::path>& visited, std::vector<StampedFile>& files) {
  const std::optional<uv_stat_t> status = status_of(path);
  if (!status) return;
  if ((status->st_mode & S_IFMT) == S_IFREG) {
    const uv_timespec_t& written = status->st_mtim;
    const uv_timespec_t& changed = status->st_ctim;
    files.push_back({path, fmt::format("{} {}.{} {}.{}", status->st_size, written.tv_sec,
                                       written.tv_nsec, changed.tv_sec, changed.tv_nsec)});
    return;
  }
  std::error_code ignored;
  if (!visited.insert(fs::canonical(path, ignored)).second) return;
  const std::set<fs::path> sorted(fs::directory_iterator(path, ignored), {});
  for (const fs::path& entry : sorted) collect(entry, visited, files);
}

}  // namespace

std::vector<StampedFile> files_below(const std::vector<fs::path>& roots) {
  std::set<fs::path> visited;
  std::vector<StampedFile> files;
  for (const fs::path& root : roots) collect(root, visited, files);
  return files;
}

}  // namespace forge
