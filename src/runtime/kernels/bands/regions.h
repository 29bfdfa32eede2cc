#pragma once

#include "runtime/kernels/bands/band_plan.h"

namespace forge::rt {

// Chooses the regions, and schedules each. False if none is worth it.
bool choose_regions(Context& c, BandPlan& plan);

}  // namespace forge::rt
