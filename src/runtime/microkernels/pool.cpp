#include "runtime/microkernels/pool.h"

#include "runtime/microkernels/panel_vectors.h"

namespace forge::rt::FORGE_ISA {
namespace {

constexpr int kPoolVectors = 4;

struct MaxPooling {
  float initial;
  FORGE_INLINE Packet start() const { return splat(initial); }
  FORGE_INLINE Packet add(Packet best, Packet x) const { return max_ignoring_nan(best, x); }
  FORGE_INLINE Packet finish(Packet best) const { return best; }
};

struct AveragePooling {
  float count;
  FORGE_INLINE Packet start() const { return splat(0); }
  FORGE_INLINE Packet add(Packet sum, Packet x) const { return padd(sum, x); }
  FORGE_INLINE Packet finish(Packet sum) const { return divide(sum, splat(count)); }
};

// From one of the packets that are folded together to the next, in floats.
struct Steps {
  Dim from;
  Dim to;
};

template <int Vectors, typename Fold>
FORGE_INLINE void fold_box(const PoolRun& run, Fold fold, const float* from, float* to, Steps steps,
                           Dim lanes) {
  Packet results[Vectors];
  FORGE_UNROLL
  for (int v = 0; v < Vectors; ++v) results[v] = fold.start();
  for (Dim z = 0; z < run.box[0]; ++z) {
    for (Dim y = 0; y < run.box[1]; ++y) {
      const float* at = from + z * run.plane_step + y * run.row_step;
      for (Dim x = 0; x < run.box[2]; ++x, at += run.channels) {
        FORGE_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          const Packet next =
              Vectors == 1 ? load_part(at, lanes) : load_masked(at + v * steps.from, lanes);
          results[v] = fold.add(results[v], next);
        }
      }
    }
  }
  FORGE_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    const bool is_whole = Vectors > 1 && !kMasksAreFree;
    store_part(to + v * steps.to, fold.finish(results[v]), is_whole ? kLanes : lanes);
  }
}

// Several packets at once hide each other's latency: a pixel's, and then those of several pixels.
template <typename Fold>
void fold_run(const PoolRun run, Fold fold) {
  const Dim wide = run.channels / (kPoolVectors * kLanes) * (kPoolVectors * kLanes);
  for (Dim first = 0; first < run.pixels; first += kPoolVectors) {
    const Dim pixels = min(kPoolVectors, run.pixels - first);
    const float* from = run.input + first * run.box_step;
    float* to = run.output + first * run.channels;
    for (Dim pixel = 0; pixel < pixels; ++pixel) {
      for (Dim at = 0; at < wide; at += kPoolVectors * kLanes) {
        fold_box<kPoolVectors>(run, fold, from + pixel * run.box_step + at,
                               to + pixel * run.channels + at, {kLanes, kLanes}, kLanes);
      }
    }
    for (Dim at = wide; at < run.channels; at += kLanes) {
      const Dim lanes = min(kLanes, run.channels - at);
      if (pixels == kPoolVectors && (kMasksAreFree || lanes == kLanes)) {
        fold_box<kPoolVectors>(run, fold, from + at, to + at, {run.box_step, run.channels}, lanes);
        continue;
      }
      for (Dim pixel = 0; pixel < pixels; ++pixel) {
        fold_box<1>(run, fold, from + pixel * run.box_step + at, to + pixel * run.channels + at, {},
                    lanes);
      }
    }
  }
}

}  // namespace

void max_pool(const PoolRun& run, float initial) {
  fold_run(run, MaxPooling{initial});
}

void average_pool(const PoolRun& run, float count) {
  fold_run(run, AveragePooling{count});
}

}  // namespace forge::rt::FORGE_ISA
