#pragma once

#include "runtime/dtype.h"
#include "runtime/microkernels/panels.h"

namespace forge::rt {

// A vector's worth. The microkernels that work along channels need at least so many.
constexpr Dim kHalfLanes = 8;

constexpr float kMaxHalf = 65504;

// As Output, for float16. The activation is a pass of its own.
struct HalfOutput {
  f16* data;
  Dim stride;
  const f16* bias;    // null, or filled up to whole panels
  const f16* addend;  // null, or laid out as `data`
  float low = -kMaxHalf;
  float high = kMaxHalf;
};

}  // namespace forge::rt
