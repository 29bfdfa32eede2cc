#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "builder/engine/cache_entry.h"
#include "builder/workspace.h"
#include "support/file_lock.h"
#include "support/scratch.h"

namespace forge::builder {

// Files by their keys, as one build sees them. Any number of builds may share a folder. No entry
// that this has handed out is removed while it lives, and each one's hash is checked first.
class Cache {
 public:
  // A folder that cannot be written is still read. What is new then lasts as long as this does.
  Cache(fs::path folder, uint64_t limit);
  // If it has added anything, it evicts what is over the limit.
  ~Cache();
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;

  bool has(const std::string& key, const std::string& name);
  // Where the file is, or will be once it is kept.
  fs::path path_of(const std::string& key, const std::string& name);
  // Moves a file from below work_folder() into the cache.
  void keep(const std::string& key, const fs::path& finished, const Provenance& provenance);
  // Counts as a use, for trimming.
  void mark_used(const std::string& key, const std::string& name) const;
  // Keeps it from being evicted, for a file whose path the user is given.
  void pin(const std::string& key, const std::string& name) const;

  // For a file that the cache has handed out or kept, this reads nothing.
  std::string sha256_of(const fs::path& file) const;
  // The reason for a cache miss, by comparison with the last entry of the same description.
  std::string why_missing(const std::string& key, const Provenance& wanted);

  // Where to put scratch folders.
  fs::path work_folder() const { return cache_work_folder(writable_); }

 private:
  void lock();
  void claim(const CacheEntry& entry) const;

  fs::path folder_;
  fs::path writable_;  // the same, or a temporary folder if that is read-only
  uint64_t limit_;
  bool has_grown_ = false;
  std::optional<ScratchFolder> start_mark_;  // tells other builds since when this one has run
  std::optional<FileLock> in_use_;
  std::optional<ScratchFolder> fallback_;
  std::map<std::string, std::optional<fs::path>> files_;  // by key; all that were looked for
  std::map<fs::path, std::string> hashes_;
  std::set<std::string> damaged_;                            // keys
  std::optional<std::map<std::string, Provenance>> latest_;  // by description
};

// The workspace's cache, which is opened when it is first needed.
Cache& open_cache(const Workspace& workspace);

}  // namespace forge::builder
