#include "runtime/microkernels/two_timesteps.h"

#include "runtime/microkernels/panel_vectors.h"

namespace forge::rt::FORGE_ISA {
namespace {

// A span is the neighbouring packets of a panel that share one pointer. AArch64 needs eight sums in
// flight to keep up with its loads, and wider packets wait for the second-level cache anyway.
constexpr int kTimestepVectors = kRegisters == 32 && kLanes == 4 ? 8 : 4;
constexpr int kSpanVectors = kPanelVectors < 4 ? kPanelVectors : 4;
constexpr int kSpans = kTimestepVectors / kSpanVectors;

// Some spans of columns: where each one starts, and its place among the sums.
struct Columns {
  Dim firsts[kSpans];
  Dim places[kSpans];
};

// Where a packet lies, given where each span does.
template <typename Position>
FORGE_INLINE Position in_span(const Position (&spans)[kSpans], int vector) {
  return spans[vector / kSpanVectors] + vector % kSpanVectors * kLanes;
}

FORGE_INLINE void multiply(const TwoTimestepGemv& job, const Columns& columns) {
  const float* weights[kSpans];
  FORGE_UNROLL
  for (int s = 0; s < kSpans; ++s) {
    weights[s] = column_of(job.panels, job.units * kPanel, columns.firsts[s]);
    if (job.addend != nullptr) prefetch(job.addend + columns.firsts[s]);
  }
  Packet now[kTimestepVectors];
  Packet next[kTimestepVectors];
  FORGE_UNROLL
  for (int v = 0; v < kTimestepVectors; ++v) {
    now[v] = load(job.carried + in_span(columns.places, v));
    next[v] = splat(0);
  }
  for (const Range& rows : job.once) {
    for (Dim k = rows.begin; k < rows.end; ++k) {
      const Packet x = splat(job.state[k]);
      FORGE_UNROLL
      for (int v = 0; v < kTimestepVectors; ++v) {
        now[v] = pmadd(x, load(in_span(weights, v) + k * kPanel), now[v]);
      }
    }
  }
  for (Dim k = job.both.begin; k < job.both.end; ++k) {
    const Packet x = splat(job.state[k]);
    const Packet y = splat(job.next_state[k]);
    FORGE_UNROLL
    for (int v = 0; v < kTimestepVectors; ++v) {
      const Packet row = load(in_span(weights, v) + k * kPanel);
      now[v] = pmadd(x, row, now[v]);
      next[v] = pmadd(y, row, next[v]);
    }
  }
  FORGE_UNROLL
  for (int v = 0; v < kTimestepVectors; ++v) {
    if (job.addend != nullptr) now[v] = padd(now[v], load(job.addend + in_span(columns.firsts, v)));
    store(job.sums + in_span(columns.places, v), now[v]);
    store(job.carried + in_span(columns.places, v), next[v]);
  }
}

}  // namespace

void gemv_two_timesteps(const TwoTimestepGemv& job) {
  const Dim count = job.gates * (job.block.end - job.block.begin);
  Dim gate_start = 0;
  Dim unit = job.block.begin;
  for (Dim place = 0; place < count;) {
    Columns columns;
    FORGE_UNROLL
    for (int s = 0; s < kSpans; ++s) {
      // The last group is filled up with copies of its first span.
      if (s > 0 && place == count) {
        columns.firsts[s] = columns.firsts[0];
        columns.places[s] = columns.places[0];
        continue;
      }
      columns.firsts[s] = gate_start + unit;
      columns.places[s] = place;
      place += kSpanVectors * kLanes;
      unit += kSpanVectors * kLanes;
      if (unit == job.block.end) {
        unit = job.block.begin;
        gate_start += job.units;
      }
    }
    multiply(job, columns);
  }
}

}  // namespace forge::rt::FORGE_ISA
