#pragma once

#include <map>
#include <optional>
#include <string>

#include "package/library.h"

namespace forge::package {

constexpr const char* kManifestFile = "manifest.json";

// By path below a target's folder, with forward slashes.
using FileContents = std::map<std::string, std::string>;
using FileHashes = std::map<std::string, std::string>;

// Which model a library was made from.
struct ModelSource {
  std::string file;  // with no folder, so that a build's place leaves no trace in it
  std::string sha256;
};

// `files` are the graph and then any others that were read, such as a checkpoint's.
ModelSource describe_source(const std::vector<fs::path>& files);

// The archive's path below a target's folder.
std::string archive_path(const Library& library);

// docs/c-api.md describes each key. `files` are the package's other files.
std::string manifest_text(const Library& library, const compiler::CompiledModel& model,
                          const ModelSource& source, const FileContents& files);

// What an earlier build wrote to a folder; none if forge's manifest is not there.
std::optional<FileHashes> recorded_files(const fs::path& folder);

}  // namespace forge::package
