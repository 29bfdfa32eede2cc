#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/panels.h"

namespace forge::rt {

// A matrix times packed weights. Each row of the matrix is `segments` runs of `run` floats.
struct Gemm {
  const RowSource* source;  // null for a dense matrix, which has one segment
  const float* matrix;
  Dim segments;
  Dim run;
  const float* panels;
  Output output;
};

// A part of a product that fits in the caches.
struct GemmBlock {
  Range rows;
  Range columns;
  Range segments;
  Range depth;       // within a segment; all of it, unless there is one segment
  Dim next_weights;  // how many floats after this block's the next one's lie, to prefetch them
};

FORGE_TUNED(gemm_block, const Gemm& gemm, const GemmBlock& block, int worker)

}  // namespace forge::rt
