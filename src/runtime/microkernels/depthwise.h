#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/panels.h"

namespace forge::rt {

// A filter of [taps, channels], packed, that turns each input channel into one output channel.
struct Depthwise {
  const RowSource* source;  // with a segment for each tap
  Dim taps;
  const float* panels;
  Output output;  // its stride is the number of channels
};

FORGE_TUNED(depthwise_pixels, const Depthwise& conv, Dim begin, Dim end, int worker)

}  // namespace forge::rt
