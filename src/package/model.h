#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "builder/engine/plan.h"
#include "package/model_record.h"

namespace forge::package {

struct Compilation {
  compiler::CompiledModel model;
  std::vector<fs::path> files;  // those that identify it: the graph, then any checkpoint's index
  std::vector<WeightError> weight_errors = {};
};

// How to compile a model, and all that the result depends on besides forge itself.
struct ModelRecipe {
  std::string title;
  std::vector<fs::path> files;
  Words choices;
  // The first model's, as the flags spell them.
  std::string optimize;
  std::string weights;
  std::function<Compilation()> compile;
};

// A model that is imported and compiled only if it must be. The cache keeps a small record of each
// one, which is enough to find its archives and to write all that goes with them.
class Model {
 public:
  Model(const builder::Workspace& workspace, ModelRecipe recipe);
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  const ModelRecord& record() const { return record_; }
  const compiler::CompiledModel& outline() const { return record_.outline; }
  const compiler::CompiledModel& compiled();
  builder::Data program();

  // Logs what compiling it logged, unless that has been seen in this run.
  void repeat_messages();

 private:
  builder::Provenance examine_inputs();
  ModelRecord compile();
  void check_files_are_unchanged() const;

  struct FileState {
    fs::path path;
    fs::file_time_type time;
    std::string sha256;
  };

  ModelRecipe recipe_;
  std::map<fs::path, FileState> files_;  // by their normal spelling
  ModelRecord record_;
  std::optional<compiler::CompiledModel> compiled_;
};

}  // namespace forge::package
