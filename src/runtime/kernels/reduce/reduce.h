#pragma once

#include "runtime/context.h"

namespace forge::rt {

// A piece of one pass, which folds the middle axis of [outer, length, inner]. Only the first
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

// Makes one pass for each group of neighbouring reduced axes, and calls fold() on its pieces.
Status reduce_slabs(Context& c, void (*fold)(const ReductionSlab&));

}  // namespace forge::rt
