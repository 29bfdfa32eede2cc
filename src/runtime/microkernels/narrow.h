#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/panels.h"

namespace forge::rt {

// With so few output channels, the tiles of a product would leave most lanes empty.
constexpr Dim kNarrowColumns = 4;

// A convolution in which each output is a dot product, with its packets along the depth.
struct DotProducts {
  const RowSource* source;
  Dim segments;
  Dim run;
  const float* weights;  // [columns, segments, run]
  Output output;         // its stride is the number of columns
};

FORGE_TUNED(narrow_pixels, const DotProducts& conv, Range pixels, int worker)

}  // namespace forge::rt
