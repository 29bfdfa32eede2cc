#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/panels.h"

namespace forge::rt {

// A filter of [kernel positions, channels], packed, that turns each input channel into one output
// channel.
struct Depthwise {
  const Indirection* indirection;
  Dim kernel_size;
  const float* panels;
  Output output;  // its stride is the number of channels
};

FORGE_MICROKERNEL(depthwise_pixels, (avx512, avx2), const Depthwise& conv, Dim begin, Dim end,
                  int worker)

}  // namespace forge::rt
