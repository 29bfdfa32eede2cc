#pragma once

#include "runtime/context.h"
#include "runtime/microkernels/panels.h"

namespace forge::rt {

// The shape of a matrix in the layout of panels.h.
Shape packed_shape(Dim k_size, Dim n_size);

// Reads a matrix of [K, N], or of [N, K] if it is transposed.
void pack_panels(const float* matrix, Dim k_size, Dim n_size, bool transposed, float* panels);

// Checks a kernel's packed weights, and its packed bias if it has one, which is the next input.
Status require_packed(Context& c, Dim k_size, Dim n_size, int input = 1);

// Packed weights, for the reference loops.
struct PackedWeights {
  const float* panels;
  Dim k_size;

  float operator()(Dim k, Dim column) const {
    return panels[(column / kPanel * k_size + k) * kPanel + column % kPanel];
  }
};

}  // namespace forge::rt
