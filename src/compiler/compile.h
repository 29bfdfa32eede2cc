#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace forge::compiler {

// What counts where a faster kernel is also more code.
enum class Goal { speed, size };

struct Options {
  // Off, no steps are fused, so that the result can serve as a reference for one that is.
  bool optimize = true;
  Goal goal = Goal::speed;
};

// An input or output of a compiled model.
struct Port {
  std::string name;
  DType dtype = DType::invalid;
  std::optional<Shape> shape;  // none for an unknown rank; see rt::is_known() for free sizes
};

struct KernelUse {
  std::string name;    // "Add.f32"
  std::string symbol;  // "forge_kernel_Add_f32"
  std::string source;  // "runtime/kernels/arithmetic.cpp"
};

struct CompiledModel {
  std::string program;  // must lie at a multiple of 64 bytes to run
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<KernelUse> kernels;  // sorted by name
  size_t step_count = 0;
  size_t weight_bytes = 0;
};

// Rewrites a graph into the steps that will run. Throws one Error with all of its problems.
void lower(Graph& graph, const Options& options = {});

// lower(), then the Program.
CompiledModel compile(Graph graph, const Options& options = {});

}  // namespace forge::compiler
