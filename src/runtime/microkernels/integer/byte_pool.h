#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/shape.h"

namespace forge::rt {

// One output row of a pool. Every window holds from 1 to 2^23 input pixels.
struct BytePoolRow {
  const int8_t* input;  // the first of the rows that the windows cover
  int8_t* output;
  Dim rows;
  Dim channels;
  Dim input_width;
  Dim output_width;
  // Of the window, along the row.
  Dim size;
  Dim stride;
  Dim before;
  int8_t low;
  int8_t high;
  bool ties_upwards;  // an average's ties otherwise go away from zero
};

FORGE_MICROKERNEL(max_pool_bytes, (avx2), const BytePoolRow& row)
FORGE_MICROKERNEL(average_pool_bytes, (avx2), const BytePoolRow& row)

// Sums each of `width` columns over `rows` rows, which start `step` bytes apart. The sums wrap.
FORGE_MICROKERNEL(sum_byte_columns, (avx2), const int8_t* in, Dim rows, Dim step, Dim width,
                  int32_t* sums)

}  // namespace forge::rt
