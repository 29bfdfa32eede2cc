#pragma once

#include "runtime/kernels/bands/band_plan.h"

namespace forge::rt {

// The plan that a planned model runs by, or null if it runs nothing in bands.
const BandPlan* find_band_plan(Executor& executor);

}  // namespace forge::rt
