#pragma once

#include <set>
#include <string>
#include <vector>

#include "config/variables.h"
#include "support/process.h"

namespace forge::builder {

struct NinjaEdge {
  std::string description;  // what follows "cannot" if it fails
  Words command;
  Words inputs;  // the outputs of other edges that it waits for
  std::string output;
};

struct NinjaRun {
  fs::path folder;
  Environment environment;
  int jobs = 1;
  std::vector<NinjaEdge> edges = {};
};

// Writes build.ninja, runs all of it and shows the progress. If a command fails, the error holds
// that command and its output.
void run_ninja(const NinjaRun& run);

// The outputs of the commands that succeeded in a folder. Any other file may be half written.
std::set<std::string> finished_outputs(const fs::path& folder);

}  // namespace forge::builder
