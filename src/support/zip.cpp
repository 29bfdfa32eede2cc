#include "support/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <cstring>
#include <memory>

#include "support/error.h"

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
    throw Error(Fault::tool, fmt::format("cannot write {}: {}", file.string(),
                                         std::strerror(archive_errno(zip.get()))));
  };
  check(archive_write_set_format_zip(zip.get()) == ARCHIVE_OK);
  check(archive_write_set_options(zip.get(), "zip:compression-level=1") == ARCHIVE_OK);
  check(archive_write_open_filename(zip.get(), file.string().c_str()) == ARCHIVE_OK);
  for (const ZipEntry& entry : entries) check(write_entry(zip.get(), entry));
  check(archive_write_close(zip.get()) == ARCHIVE_OK);
}

}  // namespace forge
