#pragma once

#include "compiler/compile.h"

// Kernels that a library's own Program does not name. An app may have stored Programs of the same
// model from an earlier release. Also, a Program may expand its compact weights when a session is
// made, or read them in place, and a library that takes one kind takes both.
namespace forge::compiler {

// For a lowered graph whose weights are still float32: its kernels, their older forms, and those
// that would expand `weights`.
std::vector<KernelUse> kernels_for_stored_programs(const Graph& graph, Weights weights);

// If the model can expand weights, lets each of its layers read them in place too.
void add_compact_kernels(CompiledModel& model);

// Whether Options::uses_older_kernels rules this kernel out.
bool has_older_form(const KernelUse& kernel);

}  // namespace forge::compiler
