#include "package/folder_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "support/hash.h"
#include "support/json_file.h"

namespace forge::package {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kManifestSuffix = ".manifest.json";
constexpr const char* kGeneratedRecordFile = "forge-project.json";
constexpr int kGeneratedRecordVersion = 1;

std::optional<RecordedLibrary> read_record(const fs::path& folder, const std::string& file) try {
  if (!fs::is_regular_file(folder / file)) return std::nullopt;
  const Json manifest = read_json(folder / file);
  if (!manifest.contains("forge_version")) return std::nullopt;
  const std::string name = manifest.at("name");
  if (file != kManifestFile && file != manifest_file(name)) return std::nullopt;  // a user's copy
  if (fs::path(name).has_parent_path()) return std::nullopt;
  const std::string link_line = manifest.at("link_line");
  return RecordedLibrary{name, file, manifest.at("files").get<FileHashes>(),
                         manifest.value("earlier_files", FileHashes()),
                         fs::exists(folder / link_line.substr(0, link_line.find(' ')))};
} catch (const Json::exception&) {
  return std::nullopt;
}

}  // namespace

std::string manifest_file(const std::string& library) {
  return library + kManifestSuffix;
}

bool is_record_file(const std::string& path) {
  return path == kManifestFile || path == kGeneratedRecordFile || path.ends_with(kManifestSuffix);
}

std::vector<RecordedLibrary> recorded_libraries(const fs::path& folder) {
  std::set<std::string> own;
  std::error_code same_as_empty;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, same_as_empty)) {
    const std::string file = entry.path().filename().string();
    if (file.ends_with(kManifestSuffix)) own.insert(file);
  }
  std::vector<std::string> files(own.begin(), own.end());
  files.emplace_back(kManifestFile);

  std::vector<RecordedLibrary> libraries;
  for (const std::string& file : files) {
    if (auto library = read_record(folder, file)) libraries.push_back(std::move(*library));
  }
  return libraries;
}

FileHashes recorded_files(const fs::path& folder, const std::string& library) {
  std::vector<RecordedLibrary> libraries = recorded_libraries(folder);
  std::ranges::stable_partition(libraries, [&](const auto& one) { return one.name == library; });
  FileHashes all;
  for (RecordedLibrary& one : libraries) {
    all[one.manifest] = sha256_of_file(folder / one.manifest);
    all.merge(one.files);
  }
  for (RecordedLibrary& one : libraries) all.merge(one.earlier_files);
  return all;
}

FileHashes recorded_generated_files(const fs::path& folder, const std::string& kind,
                                    const std::string& name) {
  const fs::path file = folder / kGeneratedRecordFile;
  if (!fs::exists(file)) return {};
  try {
    const Json record = read_json(file);
    const std::string its_kind = record.at("kind");
    const std::string its_name = record.at("name");
    if (its_kind != kind || its_name != name) {
      throw Error(Fault::usage,
                  fmt::format("{} holds the {} folder of {}", folder.string(), its_kind, its_name),
                  "choose another with --out");
    }
    auto files = record.at("files").get<FileHashes>();
    files[kGeneratedRecordFile] = sha256_of_file(file);
    return files;
  } catch (const Json::exception& error) {
    throw Error(Fault::usage, fmt::format("{} is damaged: {}", file.string(), error.what()),
                "restore it, or remove it and pass --force");
  }
}

void add_generated_record(const std::string& kind, const std::string& name, OutputFiles& files) {
  Json record = {{"format_version", kGeneratedRecordVersion},
                 {"forge_version", FORGE_VERSION},
                 {"kind", kind},
                 {"name", name}};
  for (const auto& [path, file] : files) record["files"][path] = file.sha256;
  files[kGeneratedRecordFile] = OutputFile::of_text(record.dump(2) + '\n');
}

}  // namespace forge::package
