#include "runtime/arena_layout.h"

#include "runtime/memory.h"
#include "runtime/platform/cold.h"

FORGE_BEGIN_COLD

namespace forge::rt {
namespace {

// A trial takes quadratic time, and all trials together may compare about this many pairs.
constexpr size_t kMaxPairs = size_t{1} << 22;
constexpr size_t kMaxTrials = 1024;

// Aligned, and never empty, so that every tensor's address lies inside the arena.
Dim aligned_bytes(const BufferLifetime& lifetime) {
  const size_t room = align_up(lifetime.bytes == 0 ? 1 : static_cast<size_t>(lifetime.bytes));
  return room > static_cast<size_t>(kMaxDim) ? kMaxDim : static_cast<Dim>(room);
}

Dim trial_end(const BufferLifetime& lifetime) {
  return dim_sum(lifetime.trial_offset, aligned_bytes(lifetime));
}

BufferLifetime* first_order(const BufferLifetimes& lifetimes, bool by_size) {
  BufferLifetime* first = nullptr;
  for (BufferLifetime* lifetime = lifetimes.end(); lifetime != lifetimes.begin();) {
    if ((--lifetime)->host != nullptr) continue;
    BufferLifetime** link = &first;
    while (by_size && *link != nullptr && (*link)->bytes > lifetime->bytes) link = &(*link)->next;
    lifetime->next = *link;
    *link = lifetime;
  }
  return first;
}

// Puts each buffer in turn into the lowest gap that holds it, and returns the size.
Dim place(BufferLifetime* first, bool forget_finished) {
  Dim total = 0;
  BufferLifetime* lowest = nullptr;
  for (BufferLifetime* lifetime = first; lifetime != nullptr; lifetime = lifetime->next) {
    lifetime->trial_offset = 0;
    Dim end = trial_end(*lifetime);
    for (BufferLifetime** link = &lowest; *link != nullptr && (*link)->trial_offset < end;) {
      BufferLifetime& placed = **link;
      const bool finished = placed.last_step < lifetime->first_step;
      if (finished && forget_finished) {
        *link = placed.above;
        continue;
      }
      if (!finished && placed.first_step <= lifetime->last_step &&
          trial_end(placed) > lifetime->trial_offset) {
        lifetime->trial_offset = trial_end(placed);
        end = trial_end(*lifetime);
      }
      link = &placed.above;
    }

    BufferLifetime** link = &lowest;
    while (*link != nullptr && (*link)->trial_offset < lifetime->trial_offset)
      link = &(*link)->above;
    lifetime->above = *link;
    *link = lifetime;
    if (end > total) total = end;
  }
  return total;
}

// Lets a buffer choose its place before all others: the first that ended above `limit`, or the one
// at `position` if that comes sooner.
void promote(BufferLifetime*& first, Dim limit, size_t position) {
  BufferLifetime** link = &first;
  for (; position > 0 && trial_end(**link) <= limit; --position) link = &(*link)->next;
  BufferLifetime* lifetime = *link;
  *link = lifetime->next;
  lifetime->next = first;
  first = lifetime;
}

}  // namespace

Dim peak_bytes(const BufferLifetimes& lifetimes) {
  for (uint32_t step = 0; step < lifetimes.steps; ++step) lifetimes.changes[step] = 0;
  Dim all = 0;
  for (const BufferLifetime& lifetime : lifetimes) {
    if (lifetime.host != nullptr) continue;
    const Dim room = aligned_bytes(lifetime);
    all = dim_sum(all, room);
    if (all == kMaxDim) return kMaxDim;
    lifetimes.changes[lifetime.first_step] += room;
    if (lifetime.last_step + 1 < lifetimes.steps) lifetimes.changes[lifetime.last_step + 1] -= room;
  }
  Dim peak = 0;
  Dim live = 0;
  for (uint32_t step = 0; step < lifetimes.steps; ++step) {
    live += lifetimes.changes[step];
    if (live > peak) peak = live;
  }
  return peak;
}

Dim lay_out(const BufferLifetimes& lifetimes) {
  const bool by_size = lifetimes.count <= kMaxUnorderedLifetimes;
  const Dim peak = peak_bytes(lifetimes);
  BufferLifetime* first = first_order(lifetimes, by_size);
  Dim best = kMaxDim;
  for (size_t trials = 1;; ++trials) {
    const Dim total = place(first, !by_size);
    if (total < best) {
      best = total;
      for (BufferLifetime* lifetime = first; lifetime != nullptr; lifetime = lifetime->next) {
        lifetime->offset = lifetime->trial_offset;
      }
    }
    const Dim good_enough = dim_sum(peak, peak / (trials < 32 ? 64 : 16));
    if (best <= good_enough || !by_size || trials == kMaxTrials ||
        trials * lifetimes.count * lifetimes.count > kMaxPairs) {
      return best;
    }
    // Those that stick out can take turns for ever, so now and then another one goes first.
    promote(first, good_enough, trials % 4 == 0 ? trials / 4 % lifetimes.count : lifetimes.count);
  }
}

}  // namespace forge::rt

FORGE_END_COLD
