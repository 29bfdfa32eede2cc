#include "package/output_folder.h"

#include <fmt/format.h>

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
      recorded->at(path) != wanted.sha256) {
    return true;
  }
  const std::string present = sha256_of_file(file);
  if (present == wanted.sha256) return false;
  if (!recorded || (!recorded->contains(path) && path != kManifestFile)) {
    throw Error(Fault::usage,
                fmt::format("{} is in the way, and no {} shows that forge wrote it", file.string(),
                            kManifestFile),
                "move it, or choose another folder with --out");
  }
  if (!path.starts_with("example/")) return true;
  if (recorded->at(path) == present) return true;
  log::warning(fmt::format("kept {}, as it was edited; delete it for a new one", file.string()));
  return false;
}

void write_output_file(const fs::path& path, const OutputFile& file) {
  if (file.original.empty()) return write_file(path, file.text);
  write_copy(path, file.original);
}

void remove_with_empty_folders(const fs::path& root, fs::path path) {
  fs::remove(root / path);
  for (path = path.parent_path(); path.has_relative_path(); path = path.parent_path()) {
    if (fs::is_symlink(root / path) || !fs::is_empty(root / path)) return;
    fs::remove(root / path);
  }
}

}  // namespace

OutputFile OutputFile::of_text(std::string text) {
  std::string hash = forge::sha256(text);
  return {std::move(hash), std::move(text)};
}

OutputFile OutputFile::copy_of(const fs::path& original) {
  return {.sha256 = sha256_of_file(original), .original = original};
}

void add_below(const std::string& folder, OutputFiles more, OutputFiles& files) {
  for (auto& [path, file] : more) files[fmt::format("{}/{}", folder, path)] = std::move(file);
}

FolderChanges changes_for_build(const fs::path& folder, const OutputFiles& files,
                                const std::vector<std::string>& outdated) {
  FolderChanges changes;
  const std::optional<FileHashes> recorded = recorded_files(folder);
  for (const auto& [path, file] : files) {
    if (needs_writing(folder, path, file, recorded)) changes.written.push_back(path);
  }
  std::ranges::partition(changes.written, [](const auto& path) { return path != kManifestFile; });
  for (const std::string& path : outdated) {
    if (files.contains(path) || !recorded || !recorded->contains(path)) continue;
    if (fs::exists(folder / path) && sha256_of_file(folder / path) == recorded->at(path)) {
      changes.removed.push_back(path);
    }
  }
  return changes;
}

StagedOutput::StagedOutput(fs::path folder, const OutputFiles& files, FolderChanges changes)
    : folder_(std::move(folder)), is_new_(!fs::exists(folder_)), changes_(std::move(changes)) {
  if (!folder_.has_filename()) folder_ = folder_.parent_path();
  const fs::path parent = fs::absolute(folder_).parent_path();
  reclaim_scratch_folders(folder_);
  reclaim_scratch_folders(parent);
  if (changes_.written.empty()) return;
  // Inside the folder if it is there, as it may be a link to another disk.
  scratch_.emplace(is_new_ ? parent : folder_);
  for (const std::string& path : changes_.written) {
    write_output_file(staged() / path, files.at(path));
  }
}

void StagedOutput::put_in_place() const {
  for (const std::string& path : changes_.removed) remove_with_empty_folders(folder_, path);
  if (changes_.written.empty()) return;
  if (is_new_) publish(staged(), fs::absolute(folder_));
  // Even a new folder's files are still here if another build made the folder meanwhile.
  if (!fs::exists(staged())) return;
  for (const std::string& path : changes_.written) publish(staged() / path, folder_ / path);
}

}  // namespace forge::package
