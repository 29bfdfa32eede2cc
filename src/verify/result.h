#pragma once

#include "verify/divergence.h"

namespace forge::verify {

// What came of one trial on one target.
struct Result {
  std::string model;  // the library's name; empty for a case that brings its own graph
  std::string title;  // the case's folder, or the graph if there is no case
  std::string target;
  bool is_recorded = false;
  std::string archive_sha256 = {};
  std::string runner_name = {};
  std::string runner = {};  // empty if it did not run
  bool emulated = false;
  std::string path = {};   // the instruction set that it ran on, if the library tells
  std::string error = {};  // why there are no outputs
  std::vector<std::pair<std::string, Comparison>> outputs = {};
  std::vector<std::pair<std::string, Comparison>> stream = {};  // likewise, over all its runs
  std::optional<Divergence> divergence = {};
  std::vector<std::string> warnings = {};

  bool passed() const;
  // A line for the error, each output and the divergence.
  std::string details() const;
};

// A path that a library holds, and that this machine could not run a trial on.
struct PathNotRun {
  std::string model;
  std::string title;
  std::string target;
  std::string path;
};

}  // namespace forge::verify
