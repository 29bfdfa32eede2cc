#pragma once

#include <map>

#include "compiler/compile.h"
#include "inspect/layer_costs.h"
#include "inspect/state_pairs.h"
#include "inspect/step_graph.h"

namespace forge::inspect {

struct StepSummary {
  std::string node;
  std::string kernel;
  std::vector<compiler::Port> outputs;  // unnamed
};

// What there is to know of a model, even one that cannot be built.
struct Summary {
  std::vector<compiler::Port> inputs;
  std::vector<compiler::Port> outputs;
  std::map<std::string, Normalization> normalization;  // by input, from the metadata
  size_t state_count = 0;  // of the tensors that a session keeps from run to run
  size_t state_bytes = 0;  // at first
  std::vector<LikelyState> likely_states;
  std::map<std::string, size_t> ops;  // how many nodes of each of the format's ops the outputs need
  size_t parameter_bytes = 0;
  // In convolutions and matmuls, with a free batch taken as 1.
  double macs = 0;
  bool macs_are_complete = true;  // false if some lie in loops, or depend on free sizes
  std::vector<LayerCost> layers;  // where those bytes and MACs are
  std::vector<Problem> problems;
  // These are empty when there are problems.
  std::vector<std::string> kernels;
  std::vector<StepSummary> steps;
  StepGraph graph;
  size_t program_bytes = 0;
};

Summary summarise(Graph graph, const compiler::Options& options);
// For a model that takes more than compiler::lower(), as one that is calibrated does.
Summary summarise_with(Graph graph, const std::function<void(Graph&)>& lower);

}  // namespace forge::inspect
