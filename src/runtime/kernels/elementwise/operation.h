#pragma once

#include "runtime/kernels/common/broadcast.h"
#include "runtime/params/fused_elementwise_params.h"

namespace forge::rt {

// Applies any function but a matmul to a piece of float32. The output may be a dense operand.
void compute(CpuFeatures cpu, const Function& function, BroadcastRows& piece);

}  // namespace forge::rt
