#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "builder/engine/provenance.h"
#include "builder/workspace.h"
#include "config/variables.h"
#include "support/process.h"

namespace forge::builder {

struct NinjaRun;

// A file or folder that a step reads or writes.
struct Artifact {
  std::string key;         // a hash of all that decides its contents
  std::string path;        // as commands name it while the plan runs
  std::string title = {};  // what --explain calls it; by default its path, less any hash in that
};

// Bytes that are known by their hash, and need not be made unless a step reads them.
struct Data {
  std::string sha256;
  uint64_t size = 0;
  std::function<std::string_view()> bytes;
};

// For bytes that are at hand, and outlive the result.
Data data_of(std::string_view bytes);

// One command that writes one file.
struct Step {
  // Stands for the output's path in the command.
  static constexpr std::string_view kOutput = "<output>";
  // Stands for the private folder in the command and in the environment's values.
  static constexpr std::string_view kWorkFolder = "<work>";

  std::string description;  // "compile runtime/api.cpp for rpi"
  Words command = {};
  std::vector<Artifact> inputs;  // all that it reads, the toolchain and headers included
  std::string output_name;
  bool cacheable = true;  // false if only a step that is itself cached would read it
  // Neither of these is in its key: the toolchain's key stands for its environment.
  bool takes_launcher = false;
  Environment environment = {};
};

// The steps of a build, on top of a content-addressed cache.
//
// A step's key is a hash of its command and its inputs' keys, with no folder's name in it. So
// whether it must run is known before anything does, and no file's time matters. Ninja runs the
// missing steps in a private folder, and their outputs are then renamed into the cache. Cached
// inputs are copied into that folder, so a command is the same whatever the cache held.
class Plan {
 public:
  explicit Plan(const Workspace& workspace);

  // A file that is written below the private folder if a step needs it.
  Artifact add_file(const std::string& path, std::string text);
  // The same for a model's data, with any bytes around it, under a name that comes from their hash.
  Artifact add_data(const Data& data, std::string before = {}, std::string after = {});
  Artifact add_step(Step step);

  // Runs what the goals need. The steps that succeed are kept even if another fails.
  void build(const std::vector<Artifact>& goals);
  // Where a step's output is, once it is built.
  fs::path cached_path(const Artifact& output) const;

 private:
  struct PlannedStep : Step {
    Artifact output;
  };
  using Steps = std::vector<const PlannedStep*>;

  Steps steps_needed_for(const std::vector<Artifact>& goals) const;
  void write_inputs(const Steps& steps, const fs::path& folder) const;
  NinjaRun ninja_run(const Steps& steps, const fs::path& folder) const;
  void store_finished(const Steps& steps, const fs::path& folder) const;
  Provenance provenance_of(const PlannedStep& step) const;
  void explain(const Steps& steps) const;

  const Workspace& workspace_;
  std::map<std::string, std::function<void(const fs::path&)>> writers_;  // of files, by path
  std::vector<PlannedStep> steps_;            // each after those that it reads
  std::map<std::string, size_t> step_index_;  // by the output's path
};

}  // namespace forge::builder
