#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/microkernels/gemm.h"

namespace forge::rt {

// The GEMVs of two timesteps in one pass over the weights: a state of `units` floats times packed
// weights of [units, gates * units], for one block of each gate's columns. The units and the
// block's ends are whole panels.
struct TwoTimestepGemv {
  const float* panels;
  const float* addend;  // null, or [gates, units]
  Dim units;
  Dim gates;
  Range block;
  const float* state;
  const float* next_state;
  Range both;     // the rows of the weights that multiply both states
  Range once[3];  // those that multiply `state` alone
  // Each is [gates, block]. The sums start from `carried`, which then takes next_state's.
  float* sums;
  float* carried;
};

FORGE_MICROKERNEL(gemv_two_timesteps, (avx512, avx2), const TwoTimestepGemv& job)

}  // namespace forge::rt
