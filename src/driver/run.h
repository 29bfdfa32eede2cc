#pragma once

#include "driver/execute.h"

// `forge run` and `forge bench`.
namespace forge::driver {

// Of the library's default model.
struct RunRequest {
  LibrarySpec library;
  BuildSpec build;  // with at most one target; with none, the model runs in-process
  std::vector<FeedFile> feeds;
  int threads = 1;
  fs::path update = {};  // see Execution
};

struct RunReport {
  std::string target;
  // With the shapes that they had in this run.
  std::vector<compiler::Port> inputs;
  std::vector<compiler::Port> outputs;
  package::RunResult result;

  bool is_in_process() const { return target == kInProcess; }
};

// Runs it once. Every input must be fed. A `seed` of 0 draws new random numbers.
RunReport run(const RunRequest& request, uint64_t seed);

// Writes out0.npy, out1.npy and so on, and returns their paths.
std::vector<fs::path> save_outputs(const RunReport& report, const fs::path& folder);

struct BenchOptions {
  std::optional<int> runs;  // none for as many as fit in about a second
  bool profile = false;     // whether to time each step too
};

struct BenchReport {
  RunReport run;  // with its times sorted
  // The rest are known only in-process.
  double create_ms = 0;
  double first_run_ms = 0;  // which plans
  inspect::MemoryUse memory = {};
  std::vector<inspect::StepTime> steps = {};

  double median_ms() const;
};

// Times it. Inputs that are not fed are seeded.
BenchReport bench(const RunRequest& request, const BenchOptions& options);

}  // namespace forge::driver
