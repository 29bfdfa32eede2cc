#pragma once

#include "package/build.h"

// Each gives the files of a folder that builds with no forge: from the runtime's sources, or with
// `prebuilt` from the audited archives. Each is in the file of its name.
namespace forge::package {

OutputFiles cmake_project(const Build& build, const Model& model, bool prebuilt);
OutputFiles msvc_project(const Build& build, const Model& model, bool prebuilt);
OutputFiles xcode_project(const Build& build, const Model& model, bool prebuilt);

}  // namespace forge::package
