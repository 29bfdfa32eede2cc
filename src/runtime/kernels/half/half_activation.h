#pragma once

#include "runtime/kernels/half/half_step.h"

namespace forge::rt {

// In place, on some columns of the output's first rows.
void activate_halves(CpuFeatures cpu, const Activation& activation, const HalfOutput& output,
                     Dim rows, Range columns);

}  // namespace forge::rt
