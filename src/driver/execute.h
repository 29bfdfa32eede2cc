#pragma once

#include "cli/options/arguments.h"
#include "inspect/local_session.h"
#include "package/run_archive.h"

namespace forge::cli {

// Stands for a target where forge runs the model itself.
constexpr const char* kInProcess = "in-process";

// For a command that takes at most one --target.
std::string single_target(const Arguments& arguments);

// Throws what execute() would if the target cannot be run, without compiling anything.
void require_runner(const std::string& target, const Arguments& arguments);

// The defaults suit a check, which must repeat, and should split the work as a device with that
// many cores would.
struct Execution {
  int timed_runs = 0;                   // see package::RunRequest
  uint64_t seed = inspect::kFixedSeed;  // 0 for new random numbers
  bool oversubscribes = true;           // in-process alone
};

// Runs a model in the target's archive, or in-process.
package::RunResult execute(const compiler::CompiledModel& model, const std::vector<Array>& inputs,
                           const std::string& target, const Arguments& arguments,
                           const Execution& how = {});

}  // namespace forge::cli
