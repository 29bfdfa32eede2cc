#pragma once

#include <string>
#include <vector>

#include "compiler/compile.h"
#include "graph/array.h"

namespace forge::package {

struct RunRequest {
  std::string target;
  std::string name = "model";  // of the library; see library_name()
  std::vector<std::string> config_folders;
  int jobs = 0;               // 0 for one a core
  std::vector<Array> inputs;  // one for each of the model's inputs, in order
  int threads = 1;
  // Runs that are timed after the first. kRunsForOneSecond does as many as fit, and at least three.
  int timed_runs = 0;
};

constexpr int kRunsForOneSecond = -1;

struct RunResult {
  std::vector<Array> outputs;  // of the first run of a new session
  std::vector<double> run_ms;  // one for each timed run
  std::string runner;          // "natively", or "under qemu-arm -cpu cortex-a7"
  bool emulated = false;       // if so, the times say nothing about the device
};

// Builds and audits the archive that `forge build` writes, links it into a small C program through
// its public header, and runs that. A run that fails is a model error with the library's message.
// A target that cannot run on this machine is a tool error, thrown before anything is built.
RunResult run_archive(const compiler::CompiledModel& model, const RunRequest& request);

}  // namespace forge::package
