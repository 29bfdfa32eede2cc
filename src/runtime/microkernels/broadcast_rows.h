#pragma once

#include "runtime/shape.h"

namespace forge::rt {

// A contiguous piece of a broadcast's output, and where in each operand its elements come from.
struct BroadcastRows {
  static constexpr int kMaxOperands = 6;
  struct Operand {
    const void* data;
    Dim row_step;  // in elements
    Dim step;      // along a row: 1, or 0 where the operand is repeated
  };
  Operand in[kMaxOperands];
  void* out;
  Dim rows;
  Dim length;
  const void* settings;  // the caller's own
};

}  // namespace forge::rt
