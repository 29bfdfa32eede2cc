#include "package/output_folder.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"
#include "support/hash.h"
#include "support/log.h"
#include "support/scratch.h"

namespace forge::package {
namespace {

// Leaving an equal file alone spares the app's build from seeing a change.
bool needs_writing(const fs::path& folder, const std::string& path, const std::string& contents,
                   const std::optional<FileHashes>& recorded) {
  const fs::path file = folder / path;
  if (!fs::exists(file)) return true;
  const std::string present = read_file(file);
  if (present == contents) return false;
  if (!recorded) {
    throw Error(Fault::usage,
                fmt::format("{} is in the way, and no {} shows that forge wrote it", file.string(),
                            kManifestFile),
                "move it, or choose another folder with --out");
  }
  if (!path.starts_with("example/")) return true;
  if (recorded->contains(path) && recorded->at(path) == sha256(present)) return true;
  log::warning(fmt::format("kept {}, as it was edited; delete it for a new one", file.string()));
  return false;
}

}  // namespace

void write_output_folder(const fs::path& folder, const FileContents& files) {
  const std::optional<FileHashes> recorded = recorded_files(folder);
  std::vector<std::string> changed;
  for (const auto& [path, contents] : files) {
    if (needs_writing(folder, path, contents, recorded)) changed.push_back(path);
  }
  std::ranges::partition(changed, [](const auto& path) { return path != kManifestFile; });

  // Inside the folder if it is there, as it may be a link to another disk.
  const bool is_new = !fs::exists(folder);
  const ScratchFolder scratch(is_new ? folder.parent_path() : folder);
  const fs::path staged = scratch.path() / "package";
  for (const std::string& path : changed) write_file(staged / path, files.at(path));

  if (is_new) publish(staged, folder);
  // Even a new folder's files are still here if another build made the folder meanwhile.
  if (!fs::exists(staged)) return;
  for (const std::string& path : changed) publish(staged / path, folder / path);
}

}  // namespace forge::package
