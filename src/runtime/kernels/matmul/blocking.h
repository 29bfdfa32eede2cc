#pragma once

#include "runtime/context.h"
#include "runtime/microkernels/gemm.h"

// Cuts a GEMM into blocks for the caches, and into tasks for the threads.
namespace forge::rt {

// A tile's rows stay in the first-level cache while it crosses a block of weights, and that block
// stays in the second level while the tiles go down the rows.
constexpr Dim kBlockK = 576;
constexpr Dim kBlockWeights = 36 * 1024;

// On the calling thread.
void blocked_gemm(CpuFeatures cpu, const Gemm& gemm, Range rows, Range columns, int worker);

// On as many threads as it is worth.
void parallel_gemm(Context& c, const Gemm& gemm, Dim rows, Range columns);

}  // namespace forge::rt
