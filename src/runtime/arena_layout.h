#pragma once

#include "runtime/shape.h"

namespace forge::rt {

// Memory that is needed from one step to another, both included.
struct Lease {
  Dim bytes = 0;
  uint32_t first_step = 0;
  uint32_t last_step = 0;
  Lease* host = nullptr;  // set when this is a part of another lease, and needs no room of its own
  Dim offset = 0;         // in the host, or else in the arena
  uint32_t users = 0;     // for the planner: the live values that lie in it

  // For the layout.
  Dim trial_offset = 0;
  Lease* next = nullptr;   // in the order of placing
  Lease* above = nullptr;  // the next placed lease, by offset
};

struct Leases {
  Lease* list;
  size_t count;
  uint32_t steps;  // above every last_step
  Dim* changes;    // room for a number for each step

  Lease* begin() const { return list; }
  Lease* end() const { return list + count; }
};

// More leases than this must come in order of first step. They are placed once and in that order,
// which lets the finished ones be forgotten.
constexpr size_t kMaxLeasesInAnyOrder = 4096;

// The most room that the leases need at any one step. No layout is smaller.
Dim peak_bytes(const Leases& leases);

// Gives each lease without a host an aligned offset, such that those in use at once do not overlap,
// and returns the arena's size.
Dim lay_out(const Leases& leases);

}  // namespace forge::rt
