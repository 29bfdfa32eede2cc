#pragma once

#include <map>

#include "driver/specs.h"
#include "package/model.h"

namespace forge::driver {

// See importer::LoadedGraph.
using InputNames = std::map<std::string, std::string>;

struct Compilation {
  compiler::CompiledModel compiled;
  std::vector<fs::path> files;          // each model's graph, and any checkpoint's index
  std::vector<InputNames> input_names;  // by model
  std::vector<ModelMetadata> metadata;  // likewise
  package::Accuracy accuracy;
  // Those of compiled.kernels that are not spare, which are all that an update needs.
  std::vector<compiler::KernelUse> needed_kernels;
};

// Imports and compiles the library's models. Logs the inputs and outputs that forge chose, if any.
// It takes nothing but the spec, since the result is cached under the spec's key.
Compilation compile_library(const LibrarySpec& library);

}  // namespace forge::driver
