#include "runtime/tuned/pool.h"

#include "runtime/tuned/panel_vectors.h"

namespace forge::rt::FORGE_ISA {
namespace {

constexpr int kVectors = 4;

struct Largest {
  float least;
  FORGE_INLINE Packet start() const { return splat(least); }
  FORGE_INLINE Packet add(Packet best, Packet x) const { return keep_larger(best, x); }
  FORGE_INLINE Packet finish(Packet best) const { return best; }
};

struct Mean {
  float count;
  FORGE_INLINE Packet start() const { return splat(0); }
  FORGE_INLINE Packet add(Packet sum, Packet x) const { return padd(sum, x); }
  FORGE_INLINE Packet finish(Packet sum) const { return divide(sum, splat(count)); }
};

template <int Vectors, typename Fold>
FORGE_INLINE void fold_box(const PoolRun& run, Fold fold, const float* from, float* to, Dim lanes) {
  Packet results[Vectors];
  FORGE_UNROLL
  for (int v = 0; v < Vectors; ++v) results[v] = fold.start();
  for (Dim z = 0; z < run.box[0]; ++z) {
    for (Dim y = 0; y < run.box[1]; ++y) {
      const float* at = from + z * run.plane_step + y * run.row_step;
      for (Dim x = 0; x < run.box[2]; ++x, at += run.channels) {
        FORGE_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          const Packet next = Vectors == 1 ? load_part(at, lanes) : load(at + v * kLanes);
          results[v] = fold.add(results[v], next);
        }
      }
    }
  }
  FORGE_UNROLL
  for (int v = 0; v < Vectors; ++v) store_part(to + v * kLanes, fold.finish(results[v]), lanes);
}

template <typename Fold>
void fold_run(const PoolRun run, Fold fold) {
  for (Dim pixel = 0; pixel < run.pixels; ++pixel) {
    const float* from = run.input + pixel * run.box_step;
    float* to = run.output + pixel * run.channels;
    Dim at = 0;
    for (; at + kVectors * kLanes <= run.channels; at += kVectors * kLanes) {
      fold_box<kVectors>(run, fold, from + at, to + at, kLanes);
    }
    for (; at < run.channels; at += kLanes) {
      fold_box<1>(run, fold, from + at, to + at, lesser(kLanes, run.channels - at));
    }
  }
}

}  // namespace

void pool_largest(const PoolRun& run, float least) {
  fold_run(run, Largest{least});
}

void pool_mean(const PoolRun& run, float count) {
  fold_run(run, Mean{count});
}

}  // namespace forge::rt::FORGE_ISA
