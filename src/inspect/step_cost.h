#pragma once

#include <string_view>

#include "runtime/kernel.h"

namespace forge::inspect {

// The work in one run of a step.
struct StepCost {
  // By the op's rule in graph/op_cost.h.
  double macs = 0;
  // The operands that it reads and writes, each once.
  double bytes = 0;
};

// For a step that has just run, of a kernel with a name such as "PackedConv.f32".
StepCost cost_of(std::string_view name, const rt::Kernel& kernel, rt::Context& step);

}  // namespace forge::inspect
