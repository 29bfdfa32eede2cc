#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/compile.h"
#include "support/files.h"

namespace forge::package {

// Which file a library was made from.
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

// The same for a lower precision, over some samples.
struct PrecisionError {
  size_t model;
  std::string output;
  double error;       // in the worst sample
  double mean_error;  // of each sample's largest
  size_t samples;
};

// A layer that stays float32, as a lower precision would cost too much accuracy.
struct FloatLayer {
  size_t model;
  std::string node;
};

// What --weights and --precision cost.
struct Accuracy {
  std::vector<WeightError> weight_errors = {};
  std::vector<PrecisionError> precision_errors = {};
  std::vector<FloatLayer> float_layers = {};
};

// What is packaged: a library's compiled models, and where they came from.
struct Model {
  compiler::CompiledModel compiled;
  std::string program_sha256;
  ModelSource source;
  // The default model's.
  compiler::Goal goal = compiler::Goal::speed;
  compiler::Weights weights = compiler::Weights::f32;
  compiler::Precision precision = compiler::Precision::f32;
  Accuracy accuracy = {};
  std::vector<std::string> messages = {};  // what was logged while it was compiled
};

// For the cache. Only the forge that wrote a file reads it, so the format has no version.
void write_model(const fs::path& file, const Model& model);
Model read_model(const fs::path& file);

}  // namespace forge::package
