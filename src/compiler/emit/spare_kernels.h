#pragma once

#include "compiler/compile.h"

// A Program may expand its compact weights when a session is made, or read them in place. A library
// that holds the kernels for one kind gets those for the other, so that it loads updates of both.
namespace forge::compiler {

// Those of a lowered graph whose weights are still float32, and those that would expand `weights`.
std::vector<KernelUse> expanding_kernels(const Graph& graph, Weights weights);

// If the model can expand weights, lets each of its layers read them in place too.
void add_compact_kernels(CompiledModel& model);

// Whether Options::uses_older_kernels rules this kernel out.
bool has_older_form(const KernelUse& kernel);

}  // namespace forge::compiler
