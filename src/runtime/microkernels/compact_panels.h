#pragma once

#include <cstdint>

#include "runtime/microkernels/panels.h"

// Weights in fewer bits than float32's, which kernels widen as they multiply. They have one layout
// on every target.
//
// A matrix of [K, N] is cut into panels of `lanes` columns, and each panel along K into groups:
//
//   scales, one for each lane | zero points, an int8 for each lane, if any | rows of integers
//
// A weight is scale * (integer - zero point). A row of int4 has a byte for each lane, and holds two
// rows of the matrix: the even one in the low bits. The last group may be short. A panel of fp16 is
// just its rows, which must be finite.
namespace forge::rt {

enum class Encoding : int32_t { fp16, int8, int4 };

// It starts a tensor of compact weights, whose panels follow at kCompactHeaderBytes.
struct CompactFormat {
  Encoding encoding;
  int32_t lanes;             // kPanel, or 1 for a table that is only gathered from
  int32_t group_size;        // even for int4, and K or more for fp16
  int32_t has_short_scales;  // bfloat16 rather than float32
  int32_t has_zero_points;
};
constexpr Dim kCompactHeaderBytes = 64;

// A view of such weights.
struct CompactMatrix {
  const uint8_t* panels;
  CompactFormat format;
  Dim k_size;
  Dim scale_bytes;  // of one group
  Dim head_bytes;   // its scales and zero points
  Dim panel_bytes;
};

}  // namespace forge::rt
