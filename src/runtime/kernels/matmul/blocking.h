#pragma once

#include "runtime/context.h"
#include "runtime/microkernels/gemm.h"

// Cuts a GEMM into blocks for the caches, and into tasks for the threads.
namespace forge::rt {

// On the calling thread.
void blocked_gemm(CpuFeatures cpu, const Gemm& gemm, Range rows, Range columns, int worker);

// On as many threads as it is worth.
void parallel_gemm(Context& c, const Gemm& gemm, Dim rows, Range columns);

}  // namespace forge::rt
