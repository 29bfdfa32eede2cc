#pragma once

#include "compiler/compile.h"

// The kernels that a model may need once it is optimised, for --extra-ops.
namespace forge::compiler {

// For "all", a kernel ("Add.i32"), or a kernel's op, which stands for its float32 form if it has
// one. None if the name is unknown.
std::vector<KernelUse> kernels_named(std::string_view name);

// Those of an imported graph's nodes, and all that each may be rewritten to. None if a node has no
// kernel for its types.
std::vector<KernelUse> possible_kernels(const Graph& graph);

}  // namespace forge::compiler
