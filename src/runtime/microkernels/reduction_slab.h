#pragma once

#include "runtime/shape.h"

namespace forge::rt {

// A piece of a reduction over the middle axis of [outer, length, inner]. Only the first
// `width` places of the inner axis belong to the piece.
struct ReductionSlab {
  static constexpr Dim kMaxWidth = 128;

  const void* in;
  void* out;
  Dim outer;
  Dim length;
  Dim inner;
  Dim width;
};

}  // namespace forge::rt
