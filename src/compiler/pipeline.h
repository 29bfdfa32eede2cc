#pragma once

#include <span>

#include "compiler/compile.h"

namespace forge::compiler {

// Each pass leaves a simplified graph as one, so any can be the last, or be tested alone.
struct Pass {
  std::string_view name;
  void (*run)(Graph&, const Options&);
  bool is_optimization = true;
};

// In the order that lower() runs them.
std::span<const Pass> pipeline();
std::vector<std::string> pass_names();

// Throws an Error that lists the names.
const Pass& find_pass(std::string_view name);

// Runs the pipeline up to that pass, and the pass itself.
void lower_through(Graph& graph, const Options& options, const Pass& last);
// Takes up after the pass `done`.
void lower_after(Graph& graph, const Options& options, const Pass& done, const Pass& last);

// After it, the channels are last and batch norms are folded, but no weights are packed.
const Pass& last_pass_before_quantizing();

// Takes up from there, for a graph from quantize/integer_graph.h or one that was left as it was.
void lower_quantized(Graph& graph, const Options& options, const Pass& last);

}  // namespace forge::compiler
