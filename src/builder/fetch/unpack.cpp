#include "builder/fetch/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstring>
#include <fstream>
#include <memory>

#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/host.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace forge::builder {
namespace {

[[noreturn]] void refuse_traversal(const fs::path& file, const std::string& entry) {
  config::refuse(file.string(),
                 fmt::format("path traversal: the entry '{}' escapes the archive's folder", entry),
                 "forge unpacks no such archive; pack the sources again without it");
}

// libarchive converts names to the C locale's encoding, which is ASCII until one is set.
class Utf8Locale {
 public:
  Utf8Locale() {
    const std::string_view os = host::os();
    std::setlocale(LC_CTYPE, os == "windows" ? ".UTF-8" : os == "macos" ? "UTF-8" : "C.UTF-8");
  }
  ~Utf8Locale() { std::setlocale(LC_CTYPE, previous_.c_str()); }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;

 private:
  std::string previous_ = std::setlocale(LC_CTYPE, nullptr);
};

// Of an entry's metadata, only the executable bit is restored.
class Extractor {
 public:
  Extractor(fs::path file, fs::path folder) : file_(std::move(file)), folder_(std::move(folder)) {
    for (const auto enable : {archive_read_support_format_tar, archive_read_support_format_zip,
                              archive_read_support_format_7zip, archive_read_support_filter_gzip,
                              archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                              archive_read_support_filter_lzma, archive_read_support_filter_zstd}) {
      enable(reader_.get());
    }
  }

  void extract_all() {
    const Utf8Locale locale;
    const InterruptGuard guard;
    check(archive_read_open_filename(reader_.get(), file_.string().c_str(), buffer_.size()));
    while (true) {
      archive_entry* entry = nullptr;
      const int status = archive_read_next_header(reader_.get(), &entry);
      InterruptGuard::throw_if_interrupted();
      if (status == ARCHIVE_EOF) return;
      check(status);
      extract(entry);
    }
  }

 private:
  void check(la_ssize_t status) const {
    if (status >= ARCHIVE_OK) return;
    const char* reason = archive_error_string(reader_.get());
    throw Error(Fault::tool,
                fmt::format("cannot unpack {}: {}", file_.string(),
                            reason != nullptr ? reason : "the archive is corrupt"),
                "forge reads zip, 7z, and tar that is plain or has gzip, bzip2, xz or zstd");
  }

  // Refuses a name that is absolute, has "..", or is or passes through an extracted symlink.
  fs::path safe_path(const char* name) const {
    if (name == nullptr) check(ARCHIVE_FATAL);
    const fs::path on_any_host = replace_all(name, "\\", "/");
    if (on_any_host.has_root_path() || std::ranges::count(on_any_host, "..") > 0) {
      refuse_traversal(file_, name);
    }
    fs::path path = folder_;
    for (const fs::path& part : fs::path(name)) {
      // On Windows, a part such as "C:" would replace all that precedes it.
      if (part.has_root_name()) refuse_traversal(file_, name);
      path /= part;
      if (fs::is_symlink(path)) refuse_traversal(file_, name);
    }
    return path;
  }

  // Devices and pipes are skipped.
  void extract(archive_entry* entry) {
    const fs::path path = safe_path(archive_entry_pathname(entry));
    const auto type = archive_entry_filetype(entry);
    fs::create_directories(type == AE_IFDIR ? path : path.parent_path());
    if (const char* original = archive_entry_hardlink(entry)) {
      write_copy(path, safe_path(original));
    } else if (type == AE_IFLNK) {
      const char* target = archive_entry_symlink(entry);
      if (target == nullptr) check(ARCHIVE_FATAL);
      fs::create_symlink(target, path);
    } else if (type == AE_IFREG) {
      write_contents(path);
      if ((archive_entry_perm(entry) & 0100) != 0) make_executable(path);
    }
  }

  void write_contents(const fs::path& path) {
    std::ofstream out(path, std::ios::binary);
    while (out) {
      InterruptGuard::throw_if_interrupted();
      const la_ssize_t size = archive_read_data(reader_.get(), buffer_.data(), buffer_.size());
      check(size);
      if (size == 0) break;
      out.write(buffer_.data(), size);
    }
    out.close();
    if (out) return;
    throw write_error(path, std::strerror(errno));
  }

  // For those whom the umask lets read it.
  static void make_executable(const fs::path& path) {
    const auto readers = static_cast<unsigned>(fs::status(path).permissions()) & 0444U;
    fs::permissions(path, static_cast<fs::perms>(readers >> 2U), fs::perm_options::add);
  }

  fs::path file_;
  fs::path folder_;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(),
                                                                 archive_read_free};
  std::vector<char> buffer_ = std::vector<char>(size_t{1} << 17);
};

void check_symlink_targets(const fs::path& file, const fs::path& folder) {
  const fs::path root = fs::canonical(folder);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    if (!entry.is_symlink()) continue;
    const fs::path target = entry.path().parent_path() / fs::read_symlink(entry);
    if (is_within(fs::weakly_canonical(target), root)) continue;
    refuse_traversal(file, entry.path().lexically_relative(root).generic_string());
  }
}

fs::path wanted_part(const FetchedArchive& fetched, const fs::path& folder) {
  if (const std::string& wanted = fetched.download->folder; !wanted.empty()) {
    const fs::path part = (folder / wanted).lexically_normal();
    if (!is_within(part, folder) || !fs::is_directory(part)) {
      config::refuse(fetched.path.string(), fmt::format("the archive has no folder '{}'", wanted));
    }
    return part;
  }
  const std::vector<fs::path> top(fs::directory_iterator(folder), fs::directory_iterator{});
  return top.size() == 1 && fs::is_directory(top[0]) ? top[0] : folder;
}

}  // namespace

fs::path unpack(const FetchedArchive& fetched, const fs::path& folder) {
  fs::create_directories(folder);
  Extractor(fetched.path, folder).extract_all();
  // A mirror's file may have been replaced meanwhile.
  if (sha256_of_file(fetched.path) != fetched.download->sha256) {
    throw Error(Fault::tool, fetched.path.string() + " changed while it was unpacked", "try again");
  }
  fs::path part = wanted_part(fetched, folder);
  // The part may itself be a symlink, or lie below one.
  if (!is_within(fs::canonical(part), fs::canonical(folder))) {
    refuse_traversal(fetched.path, part.lexically_relative(folder).generic_string());
  }
  check_symlink_targets(fetched.path, part);
  return part;
}

}  // namespace forge::builder
