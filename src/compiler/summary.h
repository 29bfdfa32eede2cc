#pragma once

#include <map>

#include "compiler/compile.h"

namespace forge::compiler {

struct StepSummary {
  std::string node;
  std::string kernel;
  std::vector<Port> outputs;  // unnamed
};

// What there is to know of a model, even one that cannot be built.
struct Summary {
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::map<std::string, size_t> ops;  // how many nodes of each TensorFlow op the outputs need
  size_t parameter_bytes = 0;
  // In convolutions and matrix products, with a free batch taken as 1.
  double multiplies = 0;
  bool multiplies_are_complete = true;  // false if some lie in loops, or depend on free sizes
  std::vector<Problem> problems;
  // These are empty when there are problems.
  std::vector<std::string> kernels;
  std::vector<StepSummary> steps;
  size_t program_bytes = 0;
};

Summary summarise(Graph graph, const Options& options);

}  // namespace forge::compiler
