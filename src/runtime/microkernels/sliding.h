#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/panels.h"

// Depthwise convolution with a small square window. It slides across several outputs of a row,
// which share each load of an input or a weight.
namespace forge::rt {

constexpr int kMaxSlidingSize = 7;
constexpr int kMaxSlidingRows = 8;

// The stride and the dilation are those along a row.
constexpr bool can_slide(Dim height, Dim width, Dim stride, Dim dilation) {
  if (height != width) return false;
  if (width == kMaxSlidingSize) return stride == 1;
  return (width == 3 || width == 5) && (stride == 1 || (stride == 2 && dilation == 1));
}

// The part of an output row's window that lies in the image. It is never empty.
struct WindowRows {
  const float* inputs[kMaxSlidingSize];
  int count;
  int skipped;  // the rows of padding above
};

// Some rows of the output, side by side in memory.
struct SlidingBand {
  WindowRows windows[kMaxSlidingRows];
  Dim rows;
  Dim size;
  // Along a row, in pixels. Only a stride of 1 goes with a dilation.
  Dim input_width;
  Dim output_width;
  Dim stride;
  Dim dilation;
  Dim before;
  const float* panels;
  Output output;  // its stride is the number of channels
};

// The channels start at a multiple of two panels. The addend is not the output itself.
FORGE_MICROKERNEL(slide_band, (avx512, avx2), const SlidingBand& band, Range channels)

}  // namespace forge::rt
