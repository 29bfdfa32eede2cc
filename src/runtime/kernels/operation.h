#pragma once

#include "runtime/kernels/broadcast.h"
#include "runtime/kernels/formula_params.h"

namespace forge::rt {

// Applies any function but a product to a piece of float32. The output may be a dense operand.
void compute(Isa isa, const Function& function, BroadcastRows& piece);

}  // namespace forge::rt
