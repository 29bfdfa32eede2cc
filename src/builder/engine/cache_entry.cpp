#include "builder/engine/cache_entry.h"

#include <fmt/format.h>

#include "support/error.h"
#include "support/hash.h"

namespace forge::builder {
namespace {

constexpr const char* kEntries = "entries-v1";

std::string hash_line(const std::string& hash) {
  return fmt::format("sha256 {}\n", hash);
}

bool is_entry_name(const std::string& name) {
  return name.size() > kKeyDigits + 1 && name[kKeyDigits] == '-' &&
         name.find_first_not_of("0123456789abcdef") == kKeyDigits;
}

bool is_plain_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(fs::symlink_status(path, ignored));
}

}  // namespace

CacheEntry::CacheEntry(const fs::path& cache, const std::string& key, const std::string& name)
    : folder_(cache / kEntries / fmt::format("{}-{}", key, name)), name_(name) {}

std::vector<CacheEntry> CacheEntry::all_in(const fs::path& cache) {
  std::vector<CacheEntry> entries;
  std::error_code ignored;
  for (const fs::directory_entry& item : fs::directory_iterator(cache / kEntries, ignored)) {
    const std::string name = item.path().filename().string();
    if (!is_entry_name(name) || !fs::is_directory(item.symlink_status())) continue;
    const CacheEntry entry(cache, name.substr(0, kKeyDigits), name.substr(kKeyDigits + 1));
    if (is_plain_file(entry.file()) || is_plain_file(entry.record())) entries.push_back(entry);
  }
  return entries;
}

std::multimap<fs::file_time_type, CacheEntry> CacheEntry::by_last_use(const fs::path& cache) {
  std::multimap<fs::file_time_type, CacheEntry> by_use;
  for (const CacheEntry& entry : all_in(cache)) by_use.emplace(entry.last_use(), entry);
  return by_use;
}

std::string CacheEntry::record_text() const try {
  return is_plain_file(record()) ? read_file(record()) : "";
} catch (const Error&) {
  return "";
}

std::optional<std::string> CacheEntry::verified_hash() const try {
  if (!is_plain_file(file())) return std::nullopt;
  const std::string hash = sha256_of_file(file());
  return record_text().starts_with(hash_line(hash)) ? std::optional(hash) : std::nullopt;
} catch (const Error&) {  // what cannot be read is as good as damaged
  return std::nullopt;
}

Provenance CacheEntry::provenance() const {
  return provenance_in(record_text());
}

void CacheEntry::write_record(const std::string& hash, const Provenance& provenance) const {
  write_file(record(), hash_line(hash) + to_lines(provenance));
}

uint64_t CacheEntry::bytes() const {
  uint64_t total = 0;
  for (const fs::path& path : {file(), record()}) {
    std::error_code missing;
    const uint64_t size = fs::file_size(path, missing);
    if (!missing) total += size;
  }
  return total;
}

fs::file_time_type CacheEntry::last_use() const {
  std::error_code gives_the_earliest_time;
  return fs::last_write_time(record(), gives_the_earliest_time);
}

void CacheEntry::mark_used() const {
  std::error_code ignored;
  fs::last_write_time(record(), fs::file_time_type::clock::now(), ignored);
}

void CacheEntry::remove() const {
  for (const fs::path& path : {file(), record(), pin_file()}) {
    std::error_code error;
    if (is_plain_file(path)) fs::remove(path, error);
    if (!error) continue;
    throw Error(Fault::tool, fmt::format("cannot remove {}: {}", path.string(), error.message()));
  }
  std::error_code not_empty;
  fs::remove(folder_, not_empty);
}

}  // namespace forge::builder
