#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "builder/engine/provenance.h"
#include "support/files.h"

// The cache's folder:
//
//   entries-v1/<key>-<name>/<name>          what was made
//   entries-v1/<key>-<name>/.forge-record   "sha256 <its hash>", then the lines of its Provenance.
//                                           The record's time is that of the entry's last use.
//   entries-v1/<key>-<name>/.forge-pinned   is there if the user was given the file's path
//   work/                                   scratch folders; a build has one from start to end
//   forge-cache.lock                        shared by builds, and exclusive for `forge cache`
//   forge-eviction.lock                     shared to mark an entry used, and exclusive to evict
//
// An entry's folder says which files are forge's, even if they are damaged.
namespace forge::builder {

// 128 bits keep paths short, and are plenty for a cache.
constexpr size_t kKeyDigits = 32;

inline fs::path cache_work_folder(const fs::path& cache) {
  return cache / "work";
}

inline fs::path cache_lock_file(const fs::path& cache) {
  return cache / "forge-cache.lock";
}

inline fs::path cache_eviction_lock_file(const fs::path& cache) {
  return cache / "forge-eviction.lock";
}

// An entry's place. Nothing need be there.
class CacheEntry {
 public:
  CacheEntry(const fs::path& cache, const std::string& key, const std::string& name);
  static std::vector<CacheEntry> all_in(const fs::path& cache);
  // The least recently used comes first.
  static std::multimap<fs::file_time_type, CacheEntry> by_last_use(const fs::path& cache);

  const fs::path& folder() const { return folder_; }
  fs::path file() const { return folder_ / name_; }
  fs::path record() const { return folder_ / ".forge-record"; }

  // The file's hash, if it is the one in the record.
  std::optional<std::string> verified_hash() const;
  Provenance provenance() const;
  void write_record(const std::string& hash, const Provenance& provenance) const;

  uint64_t bytes() const;
  fs::file_time_type last_use() const;
  void mark_used() const;
  void pin() const { write_file(pin_file(), ""); }
  bool is_pinned() const { return fs::exists(pin_file()); }

  // Leaves any other file in its folder, and then the folder too.
  void remove() const;

 private:
  fs::path pin_file() const { return folder_ / ".forge-pinned"; }
  std::string record_text() const;

  fs::path folder_;
  std::string name_;
};

}  // namespace forge::builder
