#include "support/zip.h"

#include <fmt/format.h>
#include <minizip/zip.h>

#include <cerrno>
#include <cstring>

#include "support/error.h"

namespace forge {
namespace {

// Python's and Java's readers would take more, but minizip writes a buffer in one call.
constexpr size_t kMaxBytes = 0xffff'fffe;

bool add_entry(zipFile zip, const ZipEntry& entry) {
  zip_fileinfo info = {};
  info.tmz_date.tm_year = 1980;  // the format's first day
  info.tmz_date.tm_mday = 1;
  return zipOpenNewFileInZip(zip, entry.path.c_str(), &info, nullptr, 0, nullptr, 0, nullptr,
                             Z_DEFLATED, Z_BEST_SPEED) == ZIP_OK &&
         zipWriteInFileInZip(zip, entry.bytes.data(), entry.bytes.size()) == ZIP_OK &&
         zipCloseFileInZip(zip) == ZIP_OK;
}

}  // namespace

void write_zip(const fs::path& file, const std::vector<ZipEntry>& entries) {
  for (const ZipEntry& entry : entries) {
    if (entry.bytes.size() <= kMaxBytes) continue;
    throw Error(Fault::model, entry.path + " is over 4 GB, which is too much for a package");
  }
  zipFile zip = zipOpen64(file.string().c_str(), APPEND_STATUS_CREATE);
  bool is_written = zip != nullptr;
  for (const ZipEntry& entry : entries) is_written = is_written && add_entry(zip, entry);
  if (zip != nullptr && zipClose(zip, nullptr) != ZIP_OK) is_written = false;
  if (is_written) return;
  throw Error(Fault::tool, fmt::format("cannot write {}: {}", file.string(), std::strerror(errno)));
}

}  // namespace forge
