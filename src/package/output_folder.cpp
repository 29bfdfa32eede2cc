#include "package/output_folder.h"

#include <fmt/format.h>

#include <algorithm>

#include "package/folder_record.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/log.h"

namespace forge::package {
namespace {

bool is_example(const std::string& path) {
  return path.starts_with("example/") || path.starts_with("example-");
}

// A record follows the files that it lists, and manifest.json the manifest that it is a copy of.
int write_order(const std::string& path) {
  if (path == kManifestFile) return 2;
  return is_record_file(path) ? 1 : 0;
}

[[noreturn]] void refuse_conflicts(const FolderUpdate& update,
                                   const std::vector<std::string>& paths) {
  std::vector<Problem> problems;
  problems.reserve(paths.size());
  for (const std::string& path : paths) {
    const char* reason = update.recorded.contains(path) ? "it was edited after forge wrote it"
                                                        : "forge has no record of writing it";
    problems.push_back(
        {fmt::format("refusing to overwrite {}: {}", (update.folder / path).string(), reason), {}});
  }
  problems.back().hint =
      update.on_edit == OnEdit::replace
          ? "move it, or choose another folder with --out"
          : "nothing was written; with --force, forge renames each such file to FILE.orig first";
  throw Error(Fault::usage, std::move(problems));
}

void back_up(const fs::path& file) {
  fs::path backup = file.string() + ".orig";
  for (int number = 2; fs::exists(backup); ++number) {
    backup = fmt::format("{}.orig{}", file.string(), number);
  }
  fs::rename(file, backup);
  log::warning(fmt::format("replaced {}; yours is now {}", file.string(), backup.string()));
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

StagedUpdate::StagedUpdate(const FolderUpdate& update)
    : folder_(update.folder), is_new_(!fs::exists(folder_)) {
  if (!folder_.has_filename()) folder_ = folder_.parent_path();
  for (const auto& [path, file] : update.files) plan_wanted(update, path);
  for (const std::string& path : update.obsolete) plan_obsolete(update, path);
  if (!conflicts_.empty() && update.on_edit != OnEdit::back_up)
    refuse_conflicts(update, conflicts_);
  std::ranges::stable_sort(written_, {}, write_order);

  const fs::path parent = fs::absolute(folder_).parent_path();
  reclaim_scratch_folders(folder_);
  reclaim_scratch_folders(parent);
  if (written_.empty()) return;
  // Inside the folder if it is there, as it may be a link to another disk.
  scratch_.emplace(is_new_ ? parent : folder_);
  for (const std::string& path : written_)
    write_output_file(staged() / path, update.files.at(path));
}

void StagedUpdate::plan_wanted(const FolderUpdate& update, const std::string& path) {
  const fs::path file = folder_ / path;
  const std::string& wanted = update.files.at(path).sha256;
  const bool is_recorded = update.recorded.contains(path);
  const std::string recorded = is_recorded ? update.recorded.at(path) : "";
  const bool is_artifact = is_recorded && update.on_edit == OnEdit::replace && !is_example(path);
  // An archive with old weights need not be read to know that it goes.
  if (!fs::exists(file) || (is_artifact && recorded != wanted)) return written_.push_back(path);

  const std::string present = sha256_of_file(file);
  // Leaving it alone spares the app's build from seeing a change.
  if (present == wanted) return;
  if (present != recorded && !is_artifact) {
    if (is_recorded && (is_example(path) || recorded == wanted)) {
      return warnings_.push_back(
          fmt::format("kept {}, as it was edited; delete it for a new one", file.string()));
    }
    conflicts_.push_back(path);
  }
  written_.push_back(path);
}

void StagedUpdate::plan_obsolete(const FolderUpdate& update, const std::string& path) {
  const fs::path file = folder_ / path;
  if (update.files.contains(path) || !update.recorded.contains(path)) return;
  if (!fs::is_regular_file(file)) return;
  if (sha256_of_file(file) == update.recorded.at(path)) return removed_.push_back(path);
  warnings_.push_back(fmt::format("kept {}, as it was edited", file.string()));
}

void StagedUpdate::commit() const {
  for (const std::string& warning : warnings_) log::warning(warning);
  for (const std::string& path : conflicts_) back_up(folder_ / path);
  for (const std::string& path : removed_) {
    if (!is_record_file(path)) remove_with_empty_folders(folder_, path);
  }
  if (scratch_ && is_new_) publish(staged(), fs::absolute(folder_));
  // Even a new folder's files are still here if another build made the folder meanwhile.
  if (scratch_ && fs::exists(staged())) {
    for (const std::string& path : written_) publish(staged() / path, folder_ / path);
  }
  // A record goes only once the one that takes over from it is there.
  for (const std::string& path : removed_) {
    if (is_record_file(path)) fs::remove(folder_ / path);
  }
}

void write_generated_folder(const fs::path& folder, const std::string& kind,
                            const std::string& name, OutputFiles files, bool force) {
  files[".gitattributes"] = OutputFile::of_text(
      "# Git must leave line ends alone, or forge would take every file for an edited one.\n"
      "* -text\n");
  add_generated_record(kind, name, files);
  FolderUpdate update = {.folder = folder,
                         .files = std::move(files),
                         .recorded = recorded_generated_files(folder, kind, name),
                         .obsolete = {},
                         .on_edit = force ? OnEdit::back_up : OnEdit::refuse};
  for (const auto& [path, hash] : update.recorded) {
    // The record is a file like any other, and anybody may have written it.
    const bool is_inside =
        is_within(fs::weakly_canonical(folder / path), fs::weakly_canonical(folder));
    if (is_inside && !fs::path(path).is_absolute()) update.obsolete.push_back(path);
  }
  StagedUpdate(update).commit();
}

}  // namespace forge::package
