#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/shape.h"

namespace forge::rt {

// Coordinates and weights have 10 fractional bits.
constexpr int32_t kWholePixel = 1 << 10;

// The two input pixels around a coordinate, and the weight of the second.
struct FixedNeighbours {
  Dim low;
  Dim high;
  int16_t weight;
};

// Resizes a row to `width` pixels. The results keep their fractional bits.
FORGE_MICROKERNEL(stretch_byte_row, (avx512, avx2), const int8_t* in,
                  const FixedNeighbours* columns, Dim width, Dim channels, int32_t* out)

// Blends two such rows, and rounds with ties away from zero.
FORGE_MICROKERNEL(blend_byte_rows, (avx512, avx2), const int32_t* top, const int32_t* bottom,
                  int32_t weight, Dim count, int8_t* out)

}  // namespace forge::rt
