#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "builder/variables.h"
#include "builder/workspace.h"
#include "support/process.h"

namespace forge::builder {

// A file or folder that a step reads or writes.
struct Artifact {
  std::string key;   // a hash of all that decides its contents
  std::string path;  // as commands name it while the plan runs
};

// One command that writes one file.
struct Step {
  // Stands for the output's path in the command.
  static constexpr std::string_view kOutput = "<output>";

  std::string description;  // "compile runtime/api.cpp for rpi"
  Words command = {};
  std::vector<Artifact> inputs;  // all that it reads, the toolchain and headers included
  std::string output_name;
  bool worth_keeping = true;  // false if only a step that is kept itself would read it
};

// The steps of a build, on top of a content-addressed cache.
//
// A step's key is a hash of its command and its inputs' keys, with no folder's name in it. So
// whether it must run is known before anything does, and no file's time matters. Ninja runs the
// missing steps in a private folder, and their outputs are then renamed into the cache.
class Plan {
 public:
  explicit Plan(const Workspace& workspace);

  // A file that is written below the private folder if a step needs it.
  Artifact add_file(const std::string& path, std::string text);
  // The same for bytes that outlive the plan, under a name that comes from their hash.
  Artifact add_data(std::string_view bytes);
  Artifact add_step(Step step);
  void add_environment(const Environment& environment);

  // Runs what the goals need. The steps that succeed are kept even if another fails.
  void build(const std::vector<Artifact>& goals);
  // Where a step's output is, once it is built.
  fs::path cached_path(const Artifact& output) const;

 private:
  struct PendingStep : Step {
    Artifact output;
  };

  std::vector<const PendingStep*> steps_needed_for(const std::vector<Artifact>& goals) const;
  void write_inputs(const std::vector<const PendingStep*>& steps, const fs::path& folder) const;

  const Workspace& workspace_;
  Environment environment_;
  std::map<std::string, std::string> texts_;      // by path
  std::map<std::string, std::string_view> data_;  // by path
  std::vector<PendingStep> steps_;                // each after those that it reads
  std::set<std::string> planned_keys_;
};

}  // namespace forge::builder
