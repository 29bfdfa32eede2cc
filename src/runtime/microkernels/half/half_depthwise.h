#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/half/half_output.h"

// Depthwise convolution in float16. A tile is a few pixels along a row, and goes through all their
// channels. It finds its inputs in a table of pointers, where padding points at zeros.
namespace forge::rt {

// With a window of 7, this many sums and their weights and inputs just fill the registers.
constexpr int kHalfDepthwisePixels = 7;

// Whether a tile loads each input once for a whole row of such a window. Otherwise each kernel
// position counts as a row, with a width and a stride of 1.
constexpr bool shares_half_inputs(Dim width, Dim stride) {
  return ((width == 3 || width == 5) && stride <= 2) || (width == 7 && stride == 1);
}

// The inputs that a tile reads for one row of the window.
constexpr Dim half_depthwise_span(Dim width, Dim stride) {
  return (kHalfDepthwisePixels - 1) * stride + width;
}

struct HalfDepthwiseTile {
  Dim width;
  Dim stride;
  Dim rows;                  // of the window, and at least 1
  const f16* const* inputs;  // [rows, span]
  f16* outputs[kHalfDepthwisePixels];
  // So many tiles have these pointers, each the steps further on than the one before.
  Dim count;
  Dim input_step;
  Dim output_step;
};

struct HalfDepthwiseFilter {
  const f16* panels;  // from the first of the tile's rows on
  Dim panel_stride;
  const f16* bias;
  float low;
  float high;
};

// The channels are whole vectors, and the filter starts with the first of them.
FORGE_MICROKERNEL(half_depthwise, (fp16), const HalfDepthwiseTile& tile,
                  const HalfDepthwiseFilter& filter, Range channels)

}  // namespace forge::rt
