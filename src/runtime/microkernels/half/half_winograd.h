#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/half/half_output.h"

// The transforms of Winograd's F(2x2, 3x3) in float16. A tile of 4 x 4 inputs gives 2 x 2 outputs
// from a product at each of 16 points. The points of a transform lie `point_step` apart, and the
// channels are whole vectors.
//
// Unlike larger tiles, this one never adds to an output anything from outside that output's own
// window. So zeros stay exact, and a large pixel adds no error where it has no weight.
namespace forge::rt {

constexpr int kHalfWinogradPoints = 16;

// From one panel of [3, 3, K, 16] to a panel of [K, 16] for each point.
FORGE_MICROKERNEL(half_winograd_filter, (fp16), const f16* panel, Dim k, f16* to, Dim point_step)

// `pixels` are the tile's 16, row by row.
FORGE_MICROKERNEL(half_winograd_input, (fp16), const f16* const* pixels, Dim channels, f16* to,
                  Dim point_step)

struct HalfWinogradSums {
  const f16* data;
  Dim point_step;
  Dim channels;
  // Where each of the four pixels lies in the output, or -1 if it does not exist.
  Dim places[4];
};

FORGE_MICROKERNEL(half_winograd_output, (fp16), const HalfWinogradSums& sums,
                  const HalfOutput& output)

}  // namespace forge::rt
