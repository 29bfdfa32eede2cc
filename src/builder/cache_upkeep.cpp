#include "builder/cache_upkeep.h"

#include <map>

#include "builder/cache_entry.h"
#include "support/file_lock.h"
#include "support/log.h"
#include "support/scratch.h"

namespace forge::builder {
namespace {

void reclaim_all_scratch_folders(const Workspace& workspace) {
  reclaim_scratch_folders(cache_work_folder(workspace.cache));
  std::error_code same_as_empty;
  for (const fs::directory_entry& part : fs::directory_iterator(workspace.home, same_as_empty)) {
    reclaim_scratch_folders(part);
  }
}

}  // namespace

CacheSize cache_size(const Workspace& workspace) {
  CacheSize size;
  for (const CacheEntry& entry : CacheEntry::all_in(workspace.cache)) {
    ++size.entries;
    size.bytes += entry.bytes();
  }
  return size;
}

uint64_t bytes_below(const fs::path& folder) {
  uint64_t total = 0;
  std::error_code gone;  // running builds remove things
  for (fs::recursive_directory_iterator item(folder, gone), end; item != end;
       item.increment(gone)) {
    const uint64_t size = item->is_symlink(gone) ? 0 : item->file_size(gone);
    if (!gone) total += size;
  }
  return total;
}

CacheSize trim_cache(const Workspace& workspace, const CacheLimits& limits) {
  reclaim_all_scratch_folders(workspace);
  if (CacheEntry::all_in(workspace.cache).empty()) return {};
  const FileLock lock(cache_lock_file(workspace.cache));
  if (!lock.try_lock(FileLock::Kind::exclusive)) {
    log::info("waiting for the builds that use the cache");
    lock.wait_for_lock(FileLock::Kind::exclusive);
  }

  std::multimap<fs::file_time_type, CacheEntry> by_use;
  uint64_t total = 0;
  for (const CacheEntry& entry : CacheEntry::all_in(workspace.cache)) {
    by_use.emplace(entry.last_use(), entry);
    total += entry.bytes();
  }
  const auto now = fs::file_time_type::clock::now();
  CacheSize removed;
  for (const auto& [last_use, entry] : by_use) {
    const bool too_old = limits.age && last_use < now - *limits.age;
    const bool too_much =
        limits.bytes && (*limits.bytes == 0 || total - removed.bytes > *limits.bytes);
    if (!too_old && !too_much) break;
    ++removed.entries;
    removed.bytes += entry.bytes();
    entry.remove();
  }
  return removed;
}

}  // namespace forge::builder
