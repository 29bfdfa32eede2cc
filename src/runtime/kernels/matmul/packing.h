#pragma once

#include "runtime/context.h"
#include "runtime/microkernels/panels.h"

namespace forge::rt {

// The shape of a matrix in the layout of panels.h.
Shape packed_shape(Dim depth, Dim columns);

// Reads a matrix of [depth, columns], or of [columns, depth] if it is transposed.
void pack_panels(const float* matrix, Dim depth, Dim columns, bool transposed, float* panels);

// Checks a kernel's packed weights, and its packed bias if it has one, which is the next input.
Status require_packed(Context& c, Dim depth, Dim columns, int input = 1);

// Packed weights, for the plain loops.
struct PackedWeights {
  const float* panels;
  Dim depth;

  float operator()(Dim k, Dim column) const {
    return panels[(column / kPanel * depth + k) * kPanel + column % kPanel];
  }
};

}  // namespace forge::rt
