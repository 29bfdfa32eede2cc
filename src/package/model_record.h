#pragma once

#include <string>
#include <vector>

#include "compiler/compile.h"

namespace forge::package {

// Which model a library was made from.
struct ModelSource {
  std::string file;  // with no folder, so that a build's place leaves no trace in it
  std::string sha256;
};

// How far an output of a model with compact weights lies from that with float32 ones.
struct WeightError {
  size_t model;
  std::string output;
  double error;  // the largest, as a share of the largest value
};

// All that a build needs to know of a compiled model, unless it must make an archive of it.
struct ModelRecord {
  compiler::CompiledModel outline;  // the ports, the kernels and the weights' size; no program
  std::string program_sha256;
  uint64_t program_bytes = 0;
  ModelSource source;
  std::string optimize;      // "speed" or "size"
  std::string weights = {};  // "fp32", "fp16" or "int8"
  std::vector<WeightError> weight_errors = {};
  std::vector<std::string> messages = {};  // what was logged while it was compiled
};

// Only the program that encoded a record decodes it, so the format has no version.
std::string encode(const ModelRecord& record);
ModelRecord decode_model_record(const std::string& bytes);

}  // namespace forge::package
