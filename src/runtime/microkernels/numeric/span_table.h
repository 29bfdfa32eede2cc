#pragma once

#include "runtime/shape.h"

namespace forge::rt {

// For each pixel along one axis of a resize, the input pixels of which it is a weighted sum.
struct SpanTable {
  struct Tap {
    Dim pixel;
    float weight;
  };

  Dim pixels;
  Dim max_taps;
  Tap* taps;  // [pixels, max_taps]
  Dim* counts;
};

}  // namespace forge::rt
