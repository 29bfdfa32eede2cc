#include "runtime/arena_layout.h"

#include "runtime/memory.h"

namespace forge::rt {
namespace {

// Placing the largest first packs best, but takes quadratic time. Past this count, leases are
// placed in the order of the steps, which lets the finished ones be forgotten.
constexpr size_t kMostToSortBySize = 4096;

void sort_largest_first(Lease* leases, size_t count) {
  for (size_t sorted = 1; sorted < count; ++sorted) {
    const Lease lease = leases[sorted];
    size_t place = sorted;
    for (; place > 0 && leases[place - 1].bytes < lease.bytes; --place) {
      leases[place] = leases[place - 1];
    }
    leases[place] = lease;
  }
}

// Aligned, and never empty, so that every tensor's address lies inside the arena.
Dim room_for(const Lease& lease) {
  constexpr auto kStep = static_cast<Dim>(kAlignment);
  return dim_product(lease.bytes == 0 ? 1 : (lease.bytes - 1) / kStep + 1, kStep);
}

}  // namespace

Dim lay_out(Lease* leases, size_t count) {
  const bool by_size = count <= kMostToSortBySize;
  if (by_size) sort_largest_first(leases, count);

  Dim total = 0;
  Lease* lowest = nullptr;
  for (Lease* lease = leases; lease != leases + count; ++lease) {
    const Dim room = room_for(*lease);
    Dim offset = 0;
    for (Lease** link = &lowest; *link != nullptr;) {
      Lease& placed = **link;
      const bool finished = placed.last_step < lease->first_step;
      if (finished && !by_size) {
        *link = placed.above;
        continue;
      }
      if (placed.offset >= dim_sum(offset, room)) break;
      if (!finished && placed.first_step <= lease->last_step) {
        const Dim end = dim_sum(placed.offset, room_for(placed));
        if (end > offset) offset = end;
      }
      link = &placed.above;
    }

    Lease** link = &lowest;
    while (*link != nullptr && (*link)->offset < offset) link = &(*link)->above;
    lease->offset = offset;
    lease->above = *link;
    *link = lease;
    if (dim_sum(offset, room) > total) total = dim_sum(offset, room);
  }
  return total;
}

}  // namespace forge::rt
