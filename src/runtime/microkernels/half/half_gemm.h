#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/half/half_output.h"

namespace forge::rt {

// A dense matrix with K columns, times weights in the layout of panels.h.
struct HalfGemm {
  const f16* matrix;
  Dim k;
  const f16* panels;
  HalfOutput output;
};

// The columns start at a multiple of kHalfLanes. Each panel goes down all the rows, so those should
// fit in the cache.
FORGE_MICROKERNEL(half_gemm, (fp16), const HalfGemm& gemm, Dim rows, Range columns)

}  // namespace forge::rt
