#include "runtime/microkernels/two_timesteps.h"

#include "runtime/microkernels/simd.h"

namespace forge::rt::FORGE_ISA {
namespace {

constexpr int kTimestepVectors = 4;

// Some packets of columns: where each one starts, and its place among the sums.
struct Columns {
  Dim firsts[kTimestepVectors];
  Dim places[kTimestepVectors];
};

FORGE_INLINE void multiply(const TwoTimestepGemv& job, const Columns& columns) {
  const float* weights[kTimestepVectors];
  Packet now[kTimestepVectors];
  Packet next[kTimestepVectors];
  FORGE_UNROLL
  for (int v = 0; v < kTimestepVectors; ++v) {
    const Dim first = columns.firsts[v];
    weights[v] = job.panels + (first & -kPanel) * job.units + (first & (kPanel - 1));
    if (job.addend != nullptr) prefetch(job.addend + first);
    now[v] = load(job.carried + columns.places[v]);
    next[v] = splat(0);
  }
  for (const Range& rows : job.once) {
    for (Dim k = rows.begin; k < rows.end; ++k) {
      const Packet x = splat(job.state[k]);
      FORGE_UNROLL
      for (int v = 0; v < kTimestepVectors; ++v) {
        now[v] = pmadd(x, load(weights[v] + k * kPanel), now[v]);
      }
    }
  }
  for (Dim k = job.both.begin; k < job.both.end; ++k) {
    const Packet x = splat(job.state[k]);
    const Packet y = splat(job.next_state[k]);
    FORGE_UNROLL
    for (int v = 0; v < kTimestepVectors; ++v) {
      const Packet row = load(weights[v] + k * kPanel);
      now[v] = pmadd(x, row, now[v]);
      next[v] = pmadd(y, row, next[v]);
    }
  }
  FORGE_UNROLL
  for (int v = 0; v < kTimestepVectors; ++v) {
    if (job.addend != nullptr) now[v] = padd(now[v], load(job.addend + columns.firsts[v]));
    store(job.sums + columns.places[v], now[v]);
    store(job.carried + columns.places[v], next[v]);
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
    for (int v = 0; v < kTimestepVectors; ++v) {
      // The last group is filled up with copies of its first packet.
      if (v > 0 && place == count) {
        columns.firsts[v] = columns.firsts[0];
        columns.places[v] = columns.places[0];
        continue;
      }
      columns.firsts[v] = gate_start + unit;
      columns.places[v] = place;
      place += kLanes;
      unit += kLanes;
      if (unit == job.block.end) {
        unit = job.block.begin;
        gate_start += job.units;
      }
    }
    multiply(job, columns);
  }
}

}  // namespace forge::rt::FORGE_ISA
