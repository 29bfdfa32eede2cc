#pragma once

#include <optional>

#include "compiler/compile.h"
#include "inspect/step_time.h"

namespace forge::inspect {

// The steps of one run of a compiled model, and which of them feed which.
struct StepGraph {
  enum class Kind { input, step, output };
  using Members = std::vector<size_t>;  // places in `vertices`, in the order in which they run

  struct Vertex {
    Kind kind = Kind::step;
    std::string name;
    std::string kernel = {};
    uint32_t offset = 0;  // see offset_of()
    // As the Program stores them. Weights that several steps share count for the first of them.
    size_t weight_bytes = 0;
    // Those in its own block that it reads. A loop or a branch reads all that its steps do.
    Members sources = {};
    std::vector<Members> blocks = {};

    // A Program does not tell these, so they are for the caller to add.
    std::string shape = {};
    double macs = 0;
    std::optional<StepTime> time = {};
  };

  // The inputs, the steps and the outputs. A step comes before those of its blocks.
  std::vector<Vertex> vertices;
  Members main;
};

// Of one of the library's models, without the steps that run at `create`.
StepGraph step_graph(const compiler::CompiledModel& model, size_t index = 0);

// Gives the steps that ran their times, shapes and MACs.
void add_times(StepGraph& graph, const std::vector<StepTime>& steps);

}  // namespace forge::inspect
