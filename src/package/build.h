#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "builder/workspace.h"
#include "package/manifest.h"
#include "package/model.h"

namespace forge::package {

struct BuildRequest {
  std::vector<std::string> targets;
  fs::path model_path;
  std::string name;                       // empty for one made from the model's path
  fs::path out;                           // empty for "out"
  std::optional<uint64_t> max_size = {};  // of each archive, in bytes
  bool shared = false;                    // whether to link a shared library too
};

// What was written for one target.
struct Package {
  std::string target;
  fs::path folder;
  fs::path archive;
  fs::path header;
  fs::path manifest;
  fs::path sbom;
  fs::path shared_library;  // empty if there is none
  fs::path program;         // empty if it is linked in
  uint64_t archive_bytes = 0;
  uint64_t code_bytes = 0;
};

class Build {
 public:
  // Checks the name and the targets, so that a typing error shows before the model is compiled.
  Build(const builder::Workspace& workspace, const BuildRequest& request);

  const std::string& name() const { return name_; }
  const builder::Workspace& workspace() const { return workspace_; }
  const std::vector<builder::Profile>& profiles() const { return profiles_; }
  const fs::path& out() const { return out_; }

  // Builds every target's archive in the cache, audits it and checks its size.
  std::vector<Library> make_archives(Model& model) const;

  // Adds <out>/<target>/ for each library to `outputs`, which the caller puts in place. It holds a
  // FolderLock on out() until then. `verifications` are by target.
  std::vector<Package> stage(Model& model, const std::vector<Library>& libraries,
                             const std::map<std::string, Verification>& verifications,
                             std::list<StagedOutput>& outputs) const;

 private:
  const builder::Workspace& workspace_;
  fs::path out_;
  std::string name_;
  std::optional<uint64_t> max_size_;
  bool shared_;
  std::vector<builder::Profile> profiles_;
};

}  // namespace forge::package
