#include "package/generators/folder.h"

#include <fmt/format.h>

#include "package/manifest.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/json_file.h"
#include "support/log.h"

namespace forge::package {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kRecordFile = "forge-project.json";
constexpr int kFormatVersion = 1;

std::string record_text(const ProjectFolder& project) {
  Json record = {{"format_version", kFormatVersion},
                 {"forge_version", FORGE_VERSION},
                 {"kind", project.kind},
                 {"name", project.name}};
  for (const auto& [path, file] : project.files) record["files"][path] = file.sha256;
  return record.dump(2) + '\n';
}

FileHashes read_record(const ProjectFolder& project) {
  const fs::path file = project.path / kRecordFile;
  if (!fs::exists(file)) return {};
  try {
    const Json record = read_json(file);
    const std::string kind = record.at("kind");
    const std::string name = record.at("name");
    if (kind != project.kind || name != project.name) {
      throw Error(Fault::usage,
                  fmt::format("{} holds the {} folder of {}", project.path.string(), kind, name),
                  "choose another with --out");
    }
    return record.at("files").get<FileHashes>();
  } catch (const Json::exception& error) {
    throw Error(Fault::usage, fmt::format("{} is damaged: {}", file.string(), error.what()),
                "restore it, or remove it and pass --force");
  }
}

fs::path free_name_beside(const fs::path& file) {
  fs::path name = file.string() + ".orig";
  for (int number = 2; fs::exists(name); ++number) {
    name = fmt::format("{}.orig{}", file.string(), number);
  }
  return name;
}

class Comparison {
 public:
  explicit Comparison(const ProjectFolder& project)
      : folder_(project.path), recorded_(read_record(project)) {
    for (const auto& [path, file] : project.files) compare(path, file.sha256);
    for (const auto& [path, hash] : recorded_) {
      if (!project.files.contains(path)) retire(path, hash);
    }
  }

  FolderChanges changes;
  std::vector<fs::path> kept;
  std::vector<fs::path> conflicts;  // these are among the changes

 private:
  void compare(const std::string& path, const std::string& wanted) {
    const fs::path file = folder_ / path;
    if (fs::exists(file)) {
      const std::string present = sha256_of_file(file);
      if (present == wanted) return;
      const std::string before = recorded_.contains(path) ? recorded_.at(path) : "";
      if (present != before) {
        if (wanted == before || (!before.empty() && path.starts_with("example/"))) {
          return kept.push_back(file);
        }
        conflicts.push_back(file);
      }
    }
    changes.written.push_back(path);
  }

  void retire(const std::string& path, const std::string& hash) {
    const fs::path file = folder_ / path;
    // The record is a file like any other, and anybody may have written it.
    if (!is_within(fs::weakly_canonical(file), fs::weakly_canonical(folder_))) return;
    if (fs::path(path).is_absolute() || !fs::is_regular_file(file)) return;
    if (sha256_of_file(file) != hash) return kept.push_back(file);
    changes.removed.push_back(path);
  }

  fs::path folder_;
  FileHashes recorded_;
};

[[noreturn]] void refuse_conflicts(const std::vector<fs::path>& files) {
  std::vector<Problem> problems;
  problems.reserve(files.size());
  for (const fs::path& file : files) {
    problems.push_back({file.string() + " is not as forge left it, and needs to change", {}});
  }
  problems.back().hint =
      "nothing was written; with --force, forge renames each such file to FILE.orig first";
  throw Error(Fault::usage, std::move(problems));
}

}  // namespace

void write_project_folder(ProjectFolder project, bool force) {
  project.files[".gitattributes"] = OutputFile::of_text(
      "# Git must leave line ends alone, or forge would take every file for an edited one.\n"
      "* -text\n");
  const std::string record = record_text(project);
  Comparison found(project);
  if (!found.conflicts.empty() && !force) refuse_conflicts(found.conflicts);

  const fs::path record_file = project.path / kRecordFile;
  if (!fs::exists(record_file) || read_file(record_file) != record) {
    project.files[kRecordFile] = OutputFile::of_text(record);
    found.changes.written.emplace_back(kRecordFile);
  }
  const StagedOutput output(project.path, project.files, found.changes);
  for (const fs::path& file : found.kept) {
    log::warning(fmt::format("kept {}, as it was edited", file.string()));
  }
  for (const fs::path& file : found.conflicts) {
    const fs::path copy = free_name_beside(file);
    fs::rename(file, copy);
    log::warning(fmt::format("replaced {}; yours is now {}", file.string(), copy.string()));
  }
  output.put_in_place();
}

}  // namespace forge::package
