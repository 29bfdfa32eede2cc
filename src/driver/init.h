#pragma once

#include "driver/specs.h"

// What `forge init` finds out.
namespace forge::driver {

// The only model in the current folder, or in one directly below it. Otherwise a usage error.
std::string find_model();

// What forge chose where a spec was silent. Writing it down keeps the library's API as it is when
// the model is replaced.
struct InferredChoices {
  std::string signature;
  std::vector<compiler::Port> inputs = {};
  std::vector<compiler::Port> outputs = {};
};

// Compiles the model, so it throws what a build would.
InferredChoices infer_choices(const ModelSpec& model);

}  // namespace forge::driver
