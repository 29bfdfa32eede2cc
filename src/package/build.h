#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "builder/workspace.h"
#include "compiler/compile.h"

namespace forge::package {

struct BuildRequest {
  std::vector<std::string> targets;
  std::vector<std::string> config_folders;
  int jobs = 0;
  fs::path model_path;
  std::string name;  // empty for one made from the model's path
  fs::path out;      // empty for "out"
};

// What was written for one target.
struct Package {
  std::string target;
  fs::path folder;
  fs::path archive;
  fs::path header;
  fs::path manifest;
  uint64_t archive_bytes = 0;
  uint64_t code_bytes = 0;
};

class Build {
 public:
  // Checks the name and the targets, so that a typing error shows before the model is compiled.
  explicit Build(const BuildRequest& request);

  const std::string& name() const { return name_; }

  // Writes <out>/<target>/ for each target, once all of their archives have passed the audit.
  std::vector<Package> write(const compiler::CompiledModel& model,
                             const std::vector<fs::path>& model_files) const;

 private:
  fs::path out_;
  std::string name_;
  builder::Workspace workspace_;
  std::vector<builder::Profile> profiles_;
};

}  // namespace forge::package
