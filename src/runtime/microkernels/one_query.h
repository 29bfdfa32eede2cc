#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/shape.h"

// The two products of attention for a single query, on keys and values where they lie.
namespace forge::rt {

struct StridedRows {
  const float* data;
  Dim stride;
  Dim count;
  Dim length;
};

// Gives a float for each row.
FORGE_MICROKERNEL(dot_each_row, (avx512, avx2), const StridedRows& rows, const float* vector,
                  float* dots)
// Takes a weight for each row.
FORGE_MICROKERNEL(sum_weighted_rows, (avx512, avx2), const StridedRows& rows, const float* weights,
                  float* sum)

}  // namespace forge::rt
