#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/files.h"

// What the manifests in a target's folder say about it. Each library there has one of its own.
namespace forge::package {

// A copy of the library's manifest, in a folder that holds only one.
constexpr const char* kManifestFile = "manifest.json";

// "digits.manifest.json"
std::string manifest_file(const std::string& library);
bool is_manifest_file(const std::string& path);

// By path below a target's folder.
using FileHashes = std::map<std::string, std::string>;

struct RecordedLibrary {
  std::string name;
  std::string manifest;  // the file that this was read from
  FileHashes files;
  FileHashes earlier_files;
  bool has_archive = false;  // false once the user has deleted it
};

// Files that are not forge's manifests are passed over. manifest.json comes last.
std::vector<RecordedLibrary> recorded_libraries(const fs::path& folder);

// All that forge wrote there, the manifests included. Where they differ, `library`'s is believed.
FileHashes recorded_files(const fs::path& folder, const std::string& library);

}  // namespace forge::package
