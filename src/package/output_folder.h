#pragma once

#include "package/manifest.h"

namespace forge::package {

// Puts a package's files, its manifest among them, in a folder.
//
// All are written aside first. A new folder then appears whole. In one that is there, each file
// that differs is replaced by rename, the manifest last, and nothing is deleted: the folder may
// hold the user's files, or a library of another name. An example that the user changed is kept,
// with a warning. It is a usage error if files are in the way and no manifest shows the folder to
// be forge's.
void write_output_folder(const fs::path& folder, const FileContents& files);

}  // namespace forge::package
