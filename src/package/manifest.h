#pragma once

#include <map>
#include <optional>
#include <string>

#include "package/folder_record.h"
#include "package/library.h"
#include "package/model.h"
#include "package/output_file.h"

namespace forge::package {

// How an archive was run, and found to give the right results, before it was written.
struct Verification {
  std::string runner;
  bool emulated = false;
  std::vector<std::string> compared_with;  // the names of cases, or of some other reference
  Words paths;                             // the instruction sets that it ran on, if each is run
};

// Paths below a target's folder.
std::string archive_path(const Library& library);
std::string shared_path(const Library& library);
std::string import_library_path(const Library& library);

// See docs/reference/build-output.md. `verification` is null for an archive that was not run, and
// `files` are the package's other files. `earlier` are those that its earlier builds left there.
std::string manifest_text(const Library& library, const Model& model,
                          const Verification* verification, const OutputFiles& files,
                          const FileHashes& earlier);

// What decides whether a library can run a Program.
struct ShippedLibrary {
  std::string name;
  uint64_t program_version;
  compiler::Goal goal;
  std::vector<std::string> kernels;
  bool takes_images;
  bool binds_by_name;  // or else an update must keep the order of the inputs and outputs
  std::vector<compiler::Interface> models;
};

// From the file, or from a folder that holds one library.
ShippedLibrary read_manifest(const fs::path& path);

// "x float32 [-1,3] -> y float32 [-1]"
std::string interface_text(const compiler::Interface& model);

}  // namespace forge::package
