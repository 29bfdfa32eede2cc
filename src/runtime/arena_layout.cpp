#include "runtime/arena_layout.h"

#include "runtime/cold.h"
#include "runtime/memory.h"

FORGE_BEGIN_COLD

namespace forge::rt {
namespace {

// A trial takes quadratic time, and all trials together may compare about this many pairs.
constexpr size_t kMaxPairs = size_t{1} << 22;
constexpr size_t kMaxTrials = 1024;

// Aligned, and never empty, so that every tensor's address lies inside the arena.
Dim room_for(const Lease& lease) {
  const size_t room = align_up(lease.bytes == 0 ? 1 : static_cast<size_t>(lease.bytes));
  return room > static_cast<size_t>(kMaxDim) ? kMaxDim : static_cast<Dim>(room);
}

Dim trial_end(const Lease& lease) {
  return dim_sum(lease.trial_offset, room_for(lease));
}

Lease* first_order(const Leases& leases, bool by_size) {
  Lease* first = nullptr;
  for (Lease* lease = leases.end(); lease != leases.begin();) {
    if ((--lease)->host != nullptr) continue;
    Lease** link = &first;
    while (by_size && *link != nullptr && (*link)->bytes > lease->bytes) link = &(*link)->next;
    lease->next = *link;
    *link = lease;
  }
  return first;
}

// Puts each lease in turn into the lowest gap that holds it, and returns the size.
Dim place(Lease* first, bool forget_finished) {
  Dim total = 0;
  Lease* lowest = nullptr;
  for (Lease* lease = first; lease != nullptr; lease = lease->next) {
    lease->trial_offset = 0;
    Dim end = trial_end(*lease);
    for (Lease** link = &lowest; *link != nullptr && (*link)->trial_offset < end;) {
      Lease& placed = **link;
      const bool finished = placed.last_step < lease->first_step;
      if (finished && forget_finished) {
        *link = placed.above;
        continue;
      }
      if (!finished && placed.first_step <= lease->last_step &&
          trial_end(placed) > lease->trial_offset) {
        lease->trial_offset = trial_end(placed);
        end = trial_end(*lease);
      }
      link = &placed.above;
    }

    Lease** link = &lowest;
    while (*link != nullptr && (*link)->trial_offset < lease->trial_offset) link = &(*link)->above;
    lease->above = *link;
    *link = lease;
    if (end > total) total = end;
  }
  return total;
}

// Lets a lease choose its place before all others: the first that ended above `limit`, or the one
// at `position` if that comes sooner.
void promote(Lease*& first, Dim limit, size_t position) {
  Lease** link = &first;
  for (; position > 0 && trial_end(**link) <= limit; --position) link = &(*link)->next;
  Lease* lease = *link;
  *link = lease->next;
  lease->next = first;
  first = lease;
}

}  // namespace

Dim peak_bytes(const Leases& leases) {
  for (uint32_t step = 0; step < leases.steps; ++step) leases.changes[step] = 0;
  Dim all = 0;
  for (const Lease& lease : leases) {
    if (lease.host != nullptr) continue;
    const Dim room = room_for(lease);
    all = dim_sum(all, room);
    if (all == kMaxDim) return kMaxDim;
    leases.changes[lease.first_step] += room;
    if (lease.last_step + 1 < leases.steps) leases.changes[lease.last_step + 1] -= room;
  }
  Dim peak = 0;
  Dim live = 0;
  for (uint32_t step = 0; step < leases.steps; ++step) {
    live += leases.changes[step];
    if (live > peak) peak = live;
  }
  return peak;
}

Dim lay_out(const Leases& leases) {
  const bool by_size = leases.count <= kMaxLeasesInAnyOrder;
  const Dim peak = peak_bytes(leases);
  Lease* first = first_order(leases, by_size);
  Dim best = kMaxDim;
  for (size_t trials = 1;; ++trials) {
    const Dim total = place(first, !by_size);
    if (total < best) {
      best = total;
      for (Lease* lease = first; lease != nullptr; lease = lease->next) {
        lease->offset = lease->trial_offset;
      }
    }
    const Dim good_enough = dim_sum(peak, peak / (trials < 32 ? 64 : 16));
    if (best <= good_enough || !by_size || trials == kMaxTrials ||
        trials * leases.count * leases.count > kMaxPairs) {
      return best;
    }
    // Those that stick out can take turns for ever, so now and then another one goes first.
    promote(first, good_enough, trials % 4 == 0 ? trials / 4 % leases.count : leases.count);
  }
}

}  // namespace forge::rt

FORGE_END_COLD
