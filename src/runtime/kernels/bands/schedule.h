#pragma once

#include "runtime/kernels/bands/band_plan.h"

namespace forge::rt {

// For the region that `last` ends: gives each step its period and its lead, each inner value its
// places, and the region its scratch_bytes. False if the steps cannot keep pace with each other.
bool schedule_region(BandPlan& plan, uint32_t last);

}  // namespace forge::rt
