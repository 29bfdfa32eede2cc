#pragma once

#include <string_view>

#include "runtime/kernel.h"

namespace forge::compiler {

// The work in one run of a step.
struct StepCost {
  // Of convolutions and matrix products, as the model writes them: a kernel that saves some, as
  // Winograd's does, can seem faster than the processor.
  double multiplies = 0;
  // The operands that it reads and writes, each once.
  double bytes = 0;
};

// For a step that has just run, of a kernel with a name such as "PackedConv.f32".
StepCost cost_of(std::string_view name, const rt::Kernel& kernel, rt::Context& step);

}  // namespace forge::compiler
