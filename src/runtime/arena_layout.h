#pragma once

#include "runtime/shape.h"

namespace forge::rt {

// Memory that is needed from one step to another, both included.
struct Lease {
  Dim bytes;
  uint32_t first_step;
  uint32_t last_step;
  void** address;  // where the planner stores the result
  Dim offset;
  Lease* above;  // the next placed lease, by offset
};

// Gives each lease an aligned offset, such that those in use at once do not overlap, and returns
// the arena's size. The leases must come in order of first step, and may be reordered.
Dim lay_out(Lease* leases, size_t count);

}  // namespace forge::rt
