#include "builder/download.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "builder/host_tool.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/host.h"
#include "support/log.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/text.h"

namespace forge::builder {
namespace {

constexpr std::string_view kDownloadScript = R"cmake(
file(DOWNLOAD "${URL}" "${FILE}" STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 60 LOG log)
list(GET status 0 code)
list(GET status 1 reason)
if(log MATCHES "returned error: ([0-9]+)")
  set(reason "HTTP status ${CMAKE_MATCH_1}")
endif()
if(NOT code EQUAL 0)
  string(REPLACE "\"" "" reason "${reason}")
  message("${reason}")
endif()
)cmake";

std::string last_line(std::string text) {
  text.erase(text.find_last_not_of("\r\n") + 1);
  return text.substr(text.rfind('\n') + 1);
}

// Each way to get an archive gives its path, or else notes why not.
class Fetcher {
 public:
  using Found = std::optional<fs::path>;

  Fetcher(const Workspace& workspace, std::string title)
      : mirror_(workspace.mirror),
        downloads_(workspace.home / "downloads"),
        title_(std::move(title)) {}

  Found from_earlier(const Download& download) { return from_folder(download, downloads_); }

  Found from_mirror(const Download& download) {
    if (mirror_.empty()) return std::nullopt;
    if (mirror_.find("://") == std::string::npos) {
      const size_t notes = tries_.size();
      Found found = from_folder(download, mirror_);
      if (!found && tries_.size() == notes) {
        note(mirror_, fs::is_directory(mirror_) ? "holds no " + join(download.file_names, " or ")
                                                : "no such folder");
      }
      return found;
    }
    for (const std::string& name : download.file_names) {
      const std::string url = mirror_ + (mirror_.ends_with('/') ? "" : "/") + name;
      if (Found found = from_url(download, url)) return found;
    }
    return std::nullopt;
  }

  Found from_upstream(const Download& download) {
    log::info(fmt::format("downloading {} {}", title_,
                          download.url.empty() ? "with pip" : "from " + download.url));
    return download.url.empty() ? from_pip(download) : from_url(download, download.url);
  }

  const Words& tries() const { return tries_; }

 private:
  Found from_folder(const Download& download, const fs::path& folder) {
    for (const std::string& name : download.file_names) {
      fs::path file = fs::absolute(folder / name);
      if (fs::is_regular_file(file) && has_pinned_hash(download, file, file.string())) return file;
    }
    return std::nullopt;
  }

  Found from_url(const Download& download, const std::string& url) {
    const ScratchFolder scratch(downloads_);
    write_file(scratch.path() / "download.cmake", kDownloadScript);
    const ProcessResult result =
        run_process({.arguments = {host_tool("cmake"), "-DURL=" + url, "-DFILE=archive", "-P",
                                   "download.cmake"},
                     .folder = scratch.path()});
    if (!result.ok() || !result.err.empty()) return note(url, last_line(result.err));
    return keep(download, scratch.path() / "archive", url);
  }

  Found from_pip(const Download& download) {
    const std::string origin = "pip download " + download.pip;
    const auto python = find_program(host::os() == "windows" ? "python" : "python3");
    if (!python) return note(origin, "Python is not on PATH");
    const ScratchFolder scratch(downloads_);
    const ProcessResult result =
        run_process({.arguments = {python->string(), "-m", "pip", "download", "--no-deps",
                                   "--only-binary=:all:", "--dest=.", "--", download.pip},
                     .folder = scratch.path()});
    if (!result.ok() || fs::is_empty(scratch.path())) return note(origin, last_line(result.err));
    return keep(download, fs::directory_iterator(scratch.path())->path(), origin);
  }

  Found keep(const Download& download, const fs::path& file, const std::string& origin) {
    if (!has_pinned_hash(download, file, origin)) return std::nullopt;
    fs::path kept = downloads_ / download.file_names[0];
    publish(file, kept);
    return kept;
  }

  bool has_pinned_hash(const Download& download, const fs::path& file, const std::string& origin) {
    const std::string hash = sha256(read_file(file));
    if (hash == download.sha256) return true;
    log::warning(fmt::format("ignoring {}, which is not the pinned {}", origin, title_));
    note(origin, fmt::format("its SHA-256 is {}, but {} is pinned", hash, download.sha256));
    return false;
  }

  Found note(const std::string& origin, const std::string& reason) {
    tries_.push_back(fmt::format("{}: {}", origin, reason));
    return std::nullopt;
  }

  std::string mirror_;
  fs::path downloads_;
  std::string title_;
  Words tries_;
};

std::string read_sha256(const Setting& setting) {
  std::string hash = setting.text;
  for (char& c : hash) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (hash.size() != 64 || hash.find_first_not_of("0123456789abcdef") != std::string::npos) {
    refuse(setting.place, "'sha256' must be 64 hexadecimal digits",
           "`cmake -E sha256sum ARCHIVE` prints them");
  }
  return hash;
}

}  // namespace

Download read_download(const Setting& settings) {
  Download download = {settings["url"].text, settings["pip"].text,
                       read_sha256(settings.at("sha256")), settings["file_names"].words(),
                       settings["folder"].text};
  if (download.url.empty() == download.pip.empty()) {
    refuse(settings.place, "a download needs either 'url' or 'pip'");
  }
  for (const Pattern& name : settings["file_names"].patterns()) {
    if (name.text.empty() || fs::path(name.text).has_parent_path()) {
      refuse(name.place, fmt::format("'{}' is not a plain file name", name.text));
    }
  }
  const std::string address = download.url.substr(0, download.url.find_first_of("?#"));
  const std::string upstream_name = address.substr(address.rfind('/') + 1);
  if (!upstream_name.empty() && !contains(download.file_names, upstream_name)) {
    download.file_names.push_back(upstream_name);
  }
  if (download.file_names.empty()) refuse(settings.place, "this download needs 'file_names'");
  return download;
}

FetchedArchive fetch(const Workspace& workspace, const std::string& title,
                     const std::vector<Download>& alternatives) {
  Fetcher fetcher(workspace, title);
  for (const auto way : {&Fetcher::from_earlier, &Fetcher::from_mirror, &Fetcher::from_upstream}) {
    for (const Download& download : alternatives) {
      if (const auto path = (fetcher.*way)(download)) return {&download, *path};
    }
  }
  Words names;
  for (const Download& download : alternatives) append(names, download.file_names);
  throw Error(
      Fault::tool, fmt::format("cannot get {}\n  {}", title, join(fetcher.tries(), "\n  ")),
      fmt::format("set FORGE_MIRROR to a folder or URL that holds {}", join(names, " or ")));
}

fs::path unpack(const FetchedArchive& archive, const fs::path& folder) {
  fs::create_directories(folder);
  run_or_throw({.arguments = {host_tool("cmake"), "-E", "tar", "xf", archive.path.string()},
                .folder = folder},
               "unpack " + archive.path.string());
  if (const std::string& wanted = archive.download->folder; !wanted.empty()) {
    const fs::path part = (folder / wanted).lexically_normal();
    if (!is_within(part, folder) || !fs::is_directory(part)) {
      refuse(archive.path.string(), fmt::format("the archive holds no folder '{}'", wanted));
    }
    return part;
  }
  const std::vector<fs::path> top(fs::directory_iterator(folder), fs::directory_iterator{});
  return top.size() == 1 && fs::is_directory(top[0]) ? top[0] : folder;
}

}  // namespace forge::builder
