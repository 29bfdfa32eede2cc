#include "builder/fetch/download.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "builder/fetch/transfer.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/log.h"
#include "support/scratch.h"
#include "support/text.h"
#include "support/this_process.h"

namespace forge::builder {
namespace {

constexpr const char* kOffline = "not tried, as forge is offline";

fs::path downloads_folder(const Workspace& workspace) {
  return workspace.home / "downloads";
}

// By its hash, as archives of many projects have names such as v1.0.tar.gz.
fs::path cached_folder(const Workspace& workspace, const Download& download) {
  return downloads_folder(workspace) / download.sha256.substr(0, 16);
}

bool is_url(const std::string& place) {
  return place.find("://") != std::string::npos;
}

// Each from_*() gives the archive's path, or records why it failed.
class Fetcher {
 public:
  // What is downloaded stays in `folder`, or among forge's downloads if that is empty.
  Fetcher(const Workspace& workspace, fs::path folder, std::string title)
      : workspace_(workspace), folder_(std::move(folder)), title_(std::move(title)) {}

  FetchedArchive fetch(const std::vector<Download>& alternatives) {
    for (const auto source :
         {&Fetcher::from_cache, &Fetcher::from_mirror, &Fetcher::from_upstream}) {
      for (const Download& download : alternatives) {
        if (const Found path = (this->*source)(download)) return {&download, *path};
      }
    }
    Words names;
    for (const Download& download : alternatives) append(names, download.file_names);
    throw Error(Fault::tool, fmt::format("cannot get {}\n  {}", title_, join(failures_, "\n  ")),
                workspace_.offline
                    ? "run `forge deps --download DIR` where there is a network, and set "
                      "FORGE_MIRROR to a copy of that folder"
                    : "set FORGE_MIRROR to a folder or URL that holds " + join(names, " or "));
  }

 private:
  using Found = std::optional<fs::path>;

  Found from_cache(const Download& download) {
    for (const fs::path& folder :
         {folder_, cached_folder(workspace_, download), downloads_folder(workspace_)}) {
      if (Found found = folder.empty() ? std::nullopt : from_folder(download, folder)) return found;
    }
    // Where cmake/install_sources.cmake puts those that came with forge.
    return from_folder(download, own_program().parent_path().parent_path() / "share/forge/sources");
  }

  Found from_mirror(const Download& download) {
    const std::string& mirror = workspace_.mirror;
    if (mirror.empty()) return std::nullopt;
    if (!is_url(mirror)) {
      const size_t earlier_failures = failures_.size();
      Found found = from_folder(download, mirror);
      if (!found && failures_.size() == earlier_failures) {
        record_failure(mirror, fs::is_directory(mirror)
                                   ? "has no " + join(download.file_names, " or ")
                                   : "no such folder");
      }
      return found;
    }
    for (const std::string& name : download.file_names) {
      if (mirror_is_down_) break;
      const std::string url = fmt::format("{}{}{}", mirror, mirror.ends_with('/') ? "" : "/", name);
      if (Found found = from_url(download, url, &mirror_is_down_)) return found;
    }
    return std::nullopt;
  }

  Found from_upstream(const Download& download) {
    for (const std::string& url : download.urls) {
      if (Found found = from_url(download, url)) return found;
    }
    return download.pip.empty() ? std::nullopt : from_pip(download);
  }

  Found from_folder(const Download& download, const fs::path& folder) {
    for (const std::string& name : download.file_names) {
      fs::path file = fs::absolute(folder / name);
      if (fs::is_regular_file(file) && has_pinned_hash(download, file, file.string())) return file;
    }
    return std::nullopt;
  }

  Found from_url(const Download& download, const std::string& url, bool* is_down = nullptr) {
    const std::string origin = public_url(url);
    if (workspace_.offline && !url.starts_with("file:///")) return record_failure(origin, kOffline);
    log::info(fmt::format("downloading {} from {}", title_, origin));
    const ScratchFolder scratch(scratch_parent());
    const auto failure = download_url(url, scratch.path());
    if (!failure) return store(download, scratch.path(), origin);
    if (is_down != nullptr) *is_down = failure->retryable;
    return record_failure(origin, failure->reason);
  }

  Found from_pip(const Download& download) {
    const std::string origin = "pip download " + download.pip;
    if (workspace_.offline) return record_failure(origin, kOffline);
    log::info(fmt::format("downloading {} with pip", title_));
    const ScratchFolder scratch(scratch_parent());
    const auto failure = download_with_pip(download.pip, download.file_names[0], scratch.path());
    return failure ? record_failure(origin, failure->reason)
                   : store(download, scratch.path(), origin);
  }

  fs::path scratch_parent() const {
    return folder_.empty() ? downloads_folder(workspace_) : folder_;
  }

  Found store(const Download& download, const fs::path& scratch, const std::string& origin) {
    const fs::path file = fs::directory_iterator(scratch)->path();
    if (!has_pinned_hash(download, file, origin)) return std::nullopt;
    const fs::path folder = folder_.empty() ? cached_folder(workspace_, download) : folder_;
    fs::path kept = fs::absolute(folder / download.file_names[0]);
    publish(file, kept);
    return kept;
  }

  bool has_pinned_hash(const Download& download, const fs::path& file, const std::string& origin) {
    const std::string hash = sha256_of_file(file);
    if (hash == download.sha256) return true;
    log::warning(fmt::format("ignoring {}, which is not the pinned {}", origin, title_));
    record_failure(origin,
                   fmt::format("its SHA-256 is {}, but {} is pinned", hash, download.sha256));
    return false;
  }

  Found record_failure(const std::string& origin, const std::string& reason) {
    failures_.push_back(fmt::format("{}: {}", origin, reason));
    return std::nullopt;
  }

  const Workspace& workspace_;
  fs::path folder_;
  std::string title_;
  Words failures_;
  bool mirror_is_down_ = false;
};

}  // namespace

FetchedArchive fetch(const Workspace& workspace, const std::string& title,
                     const std::vector<Download>& alternatives) {
  return Fetcher(workspace, {}, title).fetch(alternatives);
}

FetchedArchive fetch_into(const fs::path& folder, const Workspace& workspace,
                          const std::string& title, const std::vector<Download>& alternatives) {
  for (const Download& download : alternatives) {
    const fs::path file = folder / download.file_names[0];
    if (!fs::exists(file)) continue;
    if (sha256_of_file(file) == download.sha256) return {&download, fs::absolute(file)};
    config::refuse(
        file.string(), fmt::format("refusing to overwrite it: not the pinned {}", title),
        "remove it, or choose another folder; if it is another recipe's, give this one other "
        "`file_names`");
  }
  FetchedArchive archive = Fetcher(workspace, folder, title).fetch(alternatives);
  if (fs::exists(folder) && fs::equivalent(archive.path.parent_path(), folder)) return archive;

  const ScratchFolder scratch(folder);
  write_copy(scratch.path() / "copy", archive.path);
  archive.path = fs::absolute(folder / archive.download->file_names[0]);
  publish(scratch.path() / "copy", archive.path);
  return archive;
}

}  // namespace forge::builder
