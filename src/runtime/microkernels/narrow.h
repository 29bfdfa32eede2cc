#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/panels.h"

namespace forge::rt {

// With so few output channels, the tiles of a GEMM would leave most lanes empty.
constexpr Dim kMaxNarrowChannels = 4;

// A convolution in which each output is a dot product, with its packets along K.
struct DotProducts {
  const Indirection* indirection;
  Dim positions;
  Dim kc;
  const float* weights;  // [output channels, positions, kc]
  Output output;         // its stride is the number of output channels
};

FORGE_MICROKERNEL(narrow_pixels, (avx512, avx2), const DotProducts& conv, Range pixels, int worker)

}  // namespace forge::rt
