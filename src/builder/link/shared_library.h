#pragma once

#include <string>
#include <vector>

#include "builder/link/archive.h"

namespace forge::builder {

struct SharedRequest {
  std::string name;  // without the system's prefix and suffix
  Profile profile;
  fs::path archive;
  Words exports;                         // by their C names
  std::vector<SourceFile> sources = {};  // C to link in too, and its headers
};

// Both lie in the cache, under the names that they must keep.
struct SharedLibrary {
  fs::path path;
  fs::path import_library;  // for a DLL alone
};

// "libdigits.so", "libdigits.dylib" or "digits.dll"
std::string shared_library_file(const Profile& profile, const std::string& name);
// Apart from digits.lib, which is the archive.
std::string import_library_file(const std::string& name);

// A usage error if the target's toolchain cannot link one.
void require_shared_libraries(const Workspace& workspace, const Profile& profile);

// In the order of the requests.
std::vector<SharedLibrary> build_shared_libraries(const Workspace& workspace,
                                                  const std::vector<SharedRequest>& requests);

}  // namespace forge::builder
