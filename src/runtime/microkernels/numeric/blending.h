#pragma once

#include <cstdint>

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/numeric/span_table.h"

// The two passes of a separable resize, and a bilinear sample.
namespace forge::rt {

// Sets `out` to a multiple of the row, or adds that to it.
FORGE_MICROKERNEL(blend_float_row, (avx512, avx2), const float* row, float weight, bool adds,
                  float* out, Dim count)
FORGE_MICROKERNEL(blend_byte_row, (avx512, avx2), const uint8_t* row, float weight, bool adds,
                  float* out, Dim count)

// Resizes one row of pixels. It reads up to kRowSlack floats past the input's last.
constexpr Dim kRowSlack = 3;
FORGE_MICROKERNEL(blend_columns, (avx512, avx2), const SpanTable& spans, Dim channels,
                  const float* row, float* out)

// Interpolates each channel between the upper left and upper right pixels, between the lower two,
// and between those.
FORGE_MICROKERNEL(blend_corners, (avx512, avx2), const float* const* corners, float across,
                  float down, float* out, Dim channels)

}  // namespace forge::rt
