#pragma once

#include "runtime/context.h"

namespace forge::rt {

// False when the shapes surely do not broadcast together. Otherwise `shape` becomes their result.
bool broadcast_into(Shape& shape, const Shape& other);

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
  const void* settings;  // as for_each_rows() was given them
};

// Calls work(), on several threads, for pieces that cover output 0. Its operands are the first
// `operands` inputs. Neighbouring axes that broadcast alike become one, so rows are long.
Status for_each_rows(Context& c, int operands, Dim cost, void (*work)(const BroadcastRows&),
                     const void* settings = nullptr);

}  // namespace forge::rt
