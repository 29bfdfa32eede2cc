#pragma once

#include "compiler/compile.h"

// --precision fp16. docs/internals/half-kernels.md explains the design.
namespace forge::compiler {

enum class Fallback {
  to_float32,  // where there is no float16 arithmetic, and for a run in which it overflows
  none,        // such a run fails, which tells a trial of it
};

// Packs the graph, and has the named layers compute in float16. They are among those that
// find_half_layers() finds usable.
void compute_in_halves(Graph& graph, Goal goal, const std::vector<std::string>& layers,
                       Fallback fallback = Fallback::to_float32);

// Has the float32 form of each such layer read the float16 form's weights.
void share_half_weights(Graph& graph);

}  // namespace forge::compiler
