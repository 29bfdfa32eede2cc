#pragma once

#include <string>
#include <vector>

#include "package/output_file.h"

// The records of which files forge wrote into a folder. Each is JSON, whose "files" has their
// hashes. In a target's folder, each library's manifest is its record. A generated project or a
// Swift package has a forge-project.json.
namespace forge::package {

// A copy of the library's manifest, in a folder that holds only one.
constexpr const char* kManifestFile = "manifest.json";

// "digits.manifest.json"
std::string manifest_file(const std::string& library);
bool is_record_file(const std::string& path);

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

// The same for a generated folder. One of another kind or name is a usage error.
FileHashes recorded_generated_files(const fs::path& folder, const std::string& kind,
                                    const std::string& name);
// Adds the record of these files to them.
void add_generated_record(const std::string& kind, const std::string& name, OutputFiles& files);

}  // namespace forge::package
