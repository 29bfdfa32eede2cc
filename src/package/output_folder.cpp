#include "package/output_folder.h"

#include <fmt/core.h>

#include <algorithm>

#include "package/manifest.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/log.h"

namespace forge::package {
namespace {

// Leaving an equal file alone spares the app's build from seeing a change.
bool needs_writing(const fs::path& folder, const std::string& path, const OutputFile& wanted,
                   const std::optional<FileHashes>& recorded) {
  const fs::path file = folder / path;
  if (!fs::exists(file)) return true;
  // A library of new weights would be read in vain.
  if (recorded && !path.starts_with("example/") && recorded->contains(path) &&
      recorded->at(path) != wanted.sha256)
    return true;
  const std::string present = sha256_of_file(file);
  if (present == wanted.sha256) return false;
  if (!recorded) {
    throw Error(Fault::usage,
                fmt::format("{} is in the way, and no {} shows that forge wrote it", file.string(),
                            kManifestFile),
                "move it, or choose another folder with --out");
  }
  if (!path.starts_with("example/")) return true;
  if (recorded->contains(path) && recorded->at(path) == present) return true;
  log::warning(fmt::format("kept {}, as it was edited; delete it for a new one", file.string()));
  return false;
}

void write_output_file(const fs::path& path, const OutputFile& file) {
  if (file.original.empty()) return write_file(path, file.text);
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  // The original may lie in a cache that was made read-only.
  if (fs::copy_file(file.original, path, error)) {
    fs::permissions(path, fs::perms::owner_write, fs::perm_options::add, error);
  }
  if (!error) return;
  throw Error(Fault::tool, fmt::format("cannot write {}: {}", path.string(), error.message()));
}

}  // namespace

OutputFile OutputFile::of_text(std::string text) {
  std::string hash = forge::sha256(text);
  return {std::move(hash), std::move(text)};
}

StagedOutput::StagedOutput(fs::path folder, const OutputFiles& files)
    : folder_(std::move(folder)), is_new_(!fs::exists(folder_)) {
  reclaim_scratch_folders(folder_);
  reclaim_scratch_folders(folder_.parent_path());
  const std::optional<FileHashes> recorded = recorded_files(folder_);
  for (const auto& [path, file] : files) {
    if (is_new_ || needs_writing(folder_, path, file, recorded)) changed_.push_back(path);
  }
  if (changed_.empty()) return;
  std::ranges::partition(changed_, [](const auto& path) { return path != kManifestFile; });

  // Inside the folder if it is there, as it may be a link to another disk.
  scratch_.emplace(is_new_ ? folder_.parent_path() : folder_);
  for (const std::string& path : changed_) write_output_file(staged() / path, files.at(path));
}

void StagedOutput::put_in_place() const {
  if (changed_.empty()) return;
  if (is_new_) publish(staged(), folder_);
  // Even a new folder's files are still here if another build made the folder meanwhile.
  if (!fs::exists(staged())) return;
  for (const std::string& path : changed_) publish(staged() / path, folder_ / path);
}

}  // namespace forge::package
