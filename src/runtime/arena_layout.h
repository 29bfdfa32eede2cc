#pragma once

#include "runtime/shape.h"

namespace forge::rt {

// A buffer in the arena, which is live from one step to another, both included.
struct BufferLifetime {
  Dim bytes = 0;
  uint32_t first_step = 0;
  uint32_t last_step = 0;
  // Set when this is a part of another buffer, and needs no room of its own.
  BufferLifetime* host = nullptr;
  Dim offset = 0;      // in the host, or else in the arena
  uint32_t users = 0;  // for the planner: the live values that lie in it

  // For the layout.
  Dim trial_offset = 0;
  BufferLifetime* next = nullptr;   // in the order of placing
  BufferLifetime* above = nullptr;  // the next placed buffer, by offset
};

struct BufferLifetimes {
  BufferLifetime* list;
  size_t count;
  uint32_t steps;  // above every last_step
  Dim* changes;    // room for a number for each step

  BufferLifetime* begin() const { return list; }
  BufferLifetime* end() const { return list + count; }
};

// More buffers than this must come in order of first step. They are placed once and in that order,
// which lets the finished ones be forgotten.
constexpr size_t kMaxUnorderedLifetimes = 4096;

// The most room that the buffers need at any one step. No layout is smaller.
Dim peak_bytes(const BufferLifetimes& lifetimes);

// Gives each buffer without a host an aligned offset, such that those in use at once do not
// overlap, and returns the arena's size.
Dim lay_out(const BufferLifetimes& lifetimes);

}  // namespace forge::rt
