#pragma once

#include <string>
#include <string_view>

#include "builder/runner/runner.h"
#include "support/process.h"

namespace forge::builder {

struct Executable {
  fs::path program;
  fs::path loader = {};  // if the runner has one
};

struct Outcome {
  ProcessResult process;
  std::string results;  // empty if the program wrote none
};

// Runs `program INPUTS RESULTS`, where the first file holds `inputs` and the program writes the
// second. `home` is FORGE_HOME.
Outcome launch(const Runner& runner, const Executable& executable, std::string_view inputs,
               const fs::path& home);

}  // namespace forge::builder
