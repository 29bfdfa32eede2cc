#pragma once

#include "support/files.h"
#include "verify/feeds.h"
#include "verify/rules.h"

namespace forge::verify {

// Recorded inputs and outputs, from a case.json. docs/reference/cases.md describes each key.
struct Case {
  fs::path file;
  importer::Selection selection;  // cut at the case's inputs and outputs; its graph may be empty
  Feeds inputs;
  Feeds outputs;
  // For consecutive runs of another session, stacked on a new first axis. All have as many runs.
  Feeds stream_inputs;
  Feeds stream_outputs;
  // Tensors on the way, in the order of computing them. They are read only after a mismatch.
  std::vector<std::pair<std::string, fs::path>> tensors;
  std::vector<WrittenRule> rules;
};

// The path itself if it is a case or a case.json, or else the cases below it, by name.
std::vector<fs::path> find_cases(const fs::path& path);

// The name of its own folder.
std::string case_name(const fs::path& path);

Case read_case(const fs::path& path);

}  // namespace forge::verify
