#pragma once

#include "driver/library_report.h"
#include "driver/lock.h"
#include "driver/verifier.h"
#include "package/build.h"

// `forge build`.
namespace forge::driver {

struct BuildRequest {
  std::vector<LibrarySpec> libraries;
  BuildSpec build;
  LockSpec lock;
  fs::path out = {};                      // empty for "out"
  bool folder_per_library = false;        // <out>/<library>/<target> in place of <out>/<target>
  std::optional<uint64_t> max_size = {};  // of each archive, in bytes
  bool shared = false;                    // whether to link shared libraries too
  std::optional<VerifySpec> verify = {};
};

struct BuiltLibrary {
  LibraryReport library;
  std::vector<package::TargetOutput> targets;
};

// Builds, audits and perhaps verifies every archive, and only then writes them. The result is empty
// if a trial failed, as `observer` was told.
std::vector<BuiltLibrary> build(const BuildRequest& request, TrialObserver& observer);

}  // namespace forge::driver
