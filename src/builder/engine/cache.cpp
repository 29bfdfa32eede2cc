#include "builder/engine/cache.h"

#include <fmt/format.h>

#include <algorithm>

#include "builder/engine/cache_upkeep.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/log.h"

namespace forge::builder {
namespace {

std::map<std::string, Provenance> latest_in(const fs::path& cache) {
  std::map<std::string, Provenance> latest;
  for (const auto& [time, entry] : CacheEntry::by_last_use(cache)) {
    const Provenance provenance = entry.provenance();
    latest[provenance.description] = provenance;
  }
  return latest;
}

}  // namespace

Cache::Cache(fs::path folder, uint64_t limit)
    : folder_(std::move(folder)), writable_(folder_), limit_(limit) {
  try {
    start_mark_.emplace(work_folder());
    lock();
  } catch (const Error& error) {
    log::warning(
        fmt::format("this build adds nothing to the cache: {}", error.problems()[0].message));
    writable_ = fallback_.emplace().path();
  }
}

Cache::~Cache() {
  if (!has_grown_ || fallback_) return;
  try {
    evict_to_limit(folder_, limit_);
  } catch (const std::exception& error) {
    log::warning(fmt::format("cannot trim the cache: {}", error.what()));
  }
}

// Under the lock, so that an eviction either sees the new time or is over before the entry is read.
void Cache::claim(const CacheEntry& entry) const {
  std::optional<FileLock> lock;
  if (!fallback_)
    lock.emplace(cache_eviction_lock_file(folder_)).wait_for_lock(FileLock::Kind::shared);
  entry.mark_used();
}

void Cache::lock() {
  const FileLock& lock = in_use_.emplace(cache_lock_file(folder_));
  lock.wait_for_lock(FileLock::Kind::shared);
  const FileLock checks_access(cache_eviction_lock_file(folder_));
}

bool Cache::has(const std::string& key, const std::string& name) {
  const auto [known, is_new] = files_.try_emplace(key);
  if (!is_new) return known->second.has_value();

  const CacheEntry entry(folder_, key, name);
  claim(entry);
  std::error_code ignored;
  if (!fs::exists(entry.folder(), ignored)) return false;
  const std::optional<std::string> hash = entry.verified_hash();
  if (!hash) {
    log::warning(fmt::format("{} is corrupt, and will be rebuilt", entry.file().string()));
    damaged_.insert(key);
    return false;
  }
  hashes_[entry.file()] = *hash;
  known->second = entry.file();
  return true;
}

fs::path Cache::path_of(const std::string& key, const std::string& name) {
  return has(key, name) ? *files_.at(key) : CacheEntry(writable_, key, name).file();
}

void Cache::keep(const std::string& key, const fs::path& finished, const Provenance& provenance) {
  const std::string name = finished.filename().string();
  std::string hash = sha256_of_file(finished);
  const CacheEntry staged(finished.parent_path(), key, name);
  publish(finished, staged.file());
  staged.write_record(hash, provenance);

  const CacheEntry entry(writable_, key, name);
  claim(entry);
  publish(staged.folder(), entry.folder());
  has_grown_ = true;
  if (fs::exists(staged.folder())) {
    // Another build was first, and may be using its file. Only a damaged one is replaced.
    if (const auto theirs = entry.verified_hash()) {
      hash = *theirs;
    } else {
      publish(staged.file(), entry.file());
      publish(staged.record(), entry.record());
    }
  }
  files_[key] = entry.file();
  hashes_[entry.file()] = hash;
}

void Cache::mark_used(const std::string& key, const std::string& name) const {
  CacheEntry(folder_, key, name).mark_used();
}

void Cache::pin(const std::string& key, const std::string& name) const {
  if (!fallback_) CacheEntry(folder_, key, name).pin();
}

std::string Cache::sha256_of(const fs::path& file) const {
  const auto known = hashes_.find(file);
  return known != hashes_.end() ? known->second : sha256_of_file(file);
}

std::string Cache::why_missing(const std::string& key, const Provenance& wanted) {
  if (damaged_.contains(key)) return "its cache entry was corrupt";
  if (!latest_) latest_ = latest_in(folder_);
  const auto before = latest_->find(wanted.description);
  if (before == latest_->end()) return "cache miss, with no earlier entry";
  return describe_change(before->second, wanted);
}

Cache& open_cache(const Workspace& workspace) {
  if (!workspace.opened_cache)
    workspace.opened_cache = std::make_shared<Cache>(workspace.cache, workspace.cache_limit);
  return *workspace.opened_cache;
}

}  // namespace forge::builder
