#include "package/output_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "package/folder_record.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/log.h"

namespace forge::package {
namespace {

// Leaving an equal file alone spares the app's build from seeing a change.
bool needs_writing(const fs::path& folder, const std::string& path, const OutputFile& wanted,
                   const FileHashes& recorded) {
  const fs::path file = folder / path;
  if (!fs::exists(file)) return true;
  const bool is_example = path.starts_with("example/") || path.starts_with("example-");
  // A library of new weights would be read in vain.
  if (!is_example && recorded.contains(path) && recorded.at(path) != wanted.sha256) return true;
  const std::string present = sha256_of_file(file);
  if (present == wanted.sha256) return false;
  if (!recorded.contains(path)) {
    throw Error(Fault::usage,
                fmt::format("{} is in the way, and no {} shows that forge wrote it", file.string(),
                            kManifestFile),
                "move it, or choose another folder with --out");
  }
  if (!is_example || recorded.at(path) == present) return true;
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

FolderChanges changes_for_build(const fs::path& folder, const std::string& library,
                                const OutputFiles& files,
                                const std::vector<std::string>& outdated) {
  FolderChanges changes;
  const FileHashes recorded = recorded_files(folder, library);
  for (const auto& [path, file] : files) {
    if (needs_writing(folder, path, file, recorded)) changes.written.push_back(path);
  }
  std::ranges::stable_partition(changes.written, std::not_fn(is_manifest_file));
  std::ranges::stable_partition(changes.written,
                                [](const auto& path) { return path != kManifestFile; });
  for (const std::string& path : outdated) {
    if (files.contains(path) || !recorded.contains(path)) continue;
    if (fs::exists(folder / path) && sha256_of_file(folder / path) == recorded.at(path)) {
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
  // A manifest goes only once the one that takes over its record is there.
  for (const std::string& path : changes_.removed) {
    if (!is_manifest_file(path)) remove_with_empty_folders(folder_, path);
  }
  if (scratch_ && is_new_) publish(staged(), fs::absolute(folder_));
  // Even a new folder's files are still here if another build made the folder meanwhile.
  if (scratch_ && fs::exists(staged())) {
    for (const std::string& path : changes_.written) publish(staged() / path, folder_ / path);
  }
  for (const std::string& path : changes_.removed) {
    if (is_manifest_file(path)) fs::remove(folder_ / path);
  }
}

}  // namespace forge::package
