#include "package/folder_record.h"

#include <algorithm>
#include <optional>
#include <set>

#include "support/hash.h"
#include "support/json_file.h"

namespace forge::package {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kSuffix = ".manifest.json";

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
  return library + kSuffix;
}

bool is_manifest_file(const std::string& path) {
  return path == kManifestFile || path.ends_with(kSuffix);
}

std::vector<RecordedLibrary> recorded_libraries(const fs::path& folder) {
  std::set<std::string> own;
  std::error_code same_as_empty;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, same_as_empty)) {
    const std::string file = entry.path().filename().string();
    if (file.ends_with(kSuffix)) own.insert(file);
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

}  // namespace forge::package
