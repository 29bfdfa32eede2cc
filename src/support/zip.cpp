#include "support/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <cstring>
#include <memory>

#include "support/error.h"
#include "support/files.h"

namespace forge {
namespace {

// The most that fits without Zip64.
constexpr size_t kMaxZipEntryBytes = 0xffff'fffe;

// With no time set, an entry gets the format's first day, 1980-01-01, in every time zone.
bool write_entry(archive* zip, const ZipEntry& entry) {
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> header(archive_entry_new(),
                                                                             archive_entry_free);
  archive_entry_set_pathname(header.get(), entry.path.c_str());
  archive_entry_set_filetype(header.get(), AE_IFREG);
  archive_entry_set_perm(header.get(), 0644);
  archive_entry_set_size(header.get(), std::ssize(entry.bytes));
  if (archive_write_header(zip, header.get()) != ARCHIVE_OK) return false;
  for (std::string_view rest = entry.bytes; !rest.empty();) {
    const la_ssize_t written = archive_write_data(zip, rest.data(), rest.size());
    if (written <= 0) return false;
    rest.remove_prefix(written);
  }
  return true;
}

}  // namespace

void write_zip(const fs::path& file, const std::vector<ZipEntry>& entries) {
  for (const ZipEntry& entry : entries) {
    if (entry.bytes.size() <= kMaxZipEntryBytes) continue;
    throw Error(Fault::model, entry.path + " is over 4 GB, which is too much for a package");
  }
  const std::unique_ptr<archive, decltype(&archive_write_free)> zip(archive_write_new(),
                                                                    archive_write_free);
  const auto check = [&](bool succeeded) {
    if (succeeded) return;
    throw write_error(file, std::strerror(archive_errno(zip.get())));
  };
  check(archive_write_set_format_zip(zip.get()) == ARCHIVE_OK);
  check(archive_write_set_options(zip.get(), "zip:compression-level=1") == ARCHIVE_OK);
  check(archive_write_open_filename(zip.get(), file.string().c_str()) == ARCHIVE_OK);
  for (const ZipEntry& entry : entries) check(write_entry(zip.get(), entry));
  check(archive_write_close(zip.get()) == ARCHIVE_OK);
}

std::vector<ZipEntry> read_zip(std::string_view bytes, const std::set<std::string>& paths,
                               size_t most_bytes) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> zip(archive_read_new(),
                                                                   archive_read_free);
  const auto check = [&](la_ssize_t status) {
    if (status >= ARCHIVE_WARN) return status;
    throw Error(Fault::model, "its zip archive is damaged or missing");
  };
  check(archive_read_support_format_zip_seekable(zip.get()));
  check(archive_read_open_memory(zip.get(), bytes.data(), bytes.size()));

  std::vector<ZipEntry> entries;
  size_t total = 0;
  archive_entry* header = nullptr;
  while (check(archive_read_next_header(zip.get(), &header)) != ARCHIVE_EOF) {
    const char* path = archive_entry_pathname(header);
    if (path == nullptr || !paths.contains(path)) continue;
    ZipEntry& entry = entries.emplace_back(ZipEntry{path, {}});
    char piece[1 << 14];
    while (const la_ssize_t size = archive_read_data(zip.get(), piece, sizeof piece)) {
      // A wrong checksum is a mere warning.
      check(size < 0 ? ARCHIVE_FATAL : ARCHIVE_OK);
      total += size;
      if (total > most_bytes) {
        throw Error(Fault::model, fmt::format("its zip archive unpacks to more than {} MB",
                                              most_bytes / 1'000'000));
      }
      entry.bytes.append(piece, size);
    }
  }
  return entries;
}

}  // namespace forge
