#include "runtime/microkernels/half/half_pool.h"

#include "runtime/microkernels/half/half_simd.h"

namespace forge::rt::FORGE_ISA {
namespace halves {
namespace {

// A cache line of each pixel.
constexpr int kLineVectors = 4;
// So many pixels are added in float16, each divided by twice their number to leave room.
constexpr Dim kGroup = 8;
constexpr float kShare = 0.5F / kGroup;

struct Maximum {
  float initial;

  template <int Vectors>
  FORGE_INLINE void fold(const HalfBoxes& boxes, const f16* row, f16* to) const {
    Halves best[Vectors];
    FORGE_UNROLL
    for (Halves& vector : best) vector = splat(initial);
    for (Dim y = 0; y < boxes.height; ++y, row += boxes.row_step) {
      const f16* pixel = row;
      FORGE_NO_UNROLL
      for (Dim x = 0; x < boxes.width; ++x, pixel += boxes.channels) {
        FORGE_UNROLL
        for (int v = 0; v < Vectors; ++v) best[v] = max(best[v], load(pixel + v * kLanes));
      }
    }
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) store(to + v * kLanes, best[v]);
  }
};

struct Average {
  float factor;

  template <int Vectors>
  FORGE_INLINE void fold(const HalfBoxes& boxes, const f16* row, f16* to) const {
    Floats totals[Vectors] = {};
    for (Dim y = 0; y < boxes.height; ++y, row += boxes.row_step) {
      const f16* pixel = row;
      for (Dim left = boxes.width; left > 0; left -= kGroup) {
        Halves sums[Vectors] = {};
        FORGE_NO_UNROLL
        for (Dim x = smaller(left, kGroup); x > 0; --x, pixel += boxes.channels) {
          FORGE_UNROLL
          for (int v = 0; v < Vectors; ++v) {
            sums[v] = multiply_add(load(pixel + v * kLanes), splat(kShare), sums[v]);
          }
        }
        FORGE_UNROLL
        for (int v = 0; v < Vectors; ++v) totals[v] = add(totals[v], widen(sums[v]));
      }
    }
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) store(to + v * kLanes, narrow(scaled(totals[v], factor)));
  }
};

template <typename Fold>
FORGE_INLINE void pool_boxes(HalfBoxes boxes, Fold how) {
  for (; boxes.count > 0; --boxes.count) {
    Dim channel = 0;
    for (; channel + kLineVectors * kLanes <= boxes.channels; channel += kLineVectors * kLanes) {
      how.template fold<kLineVectors>(boxes, boxes.input + channel, boxes.output + channel);
    }
    // The last vector overlaps the one before.
    for (; channel < boxes.channels; channel += kLanes) {
      const Dim at = smaller(channel, boxes.channels - kLanes);
      how.template fold<1>(boxes, boxes.input + at, boxes.output + at);
    }
    boxes.input += boxes.box_step;
    boxes.output += boxes.channels;
  }
}

}  // namespace
}  // namespace halves

void half_max_pool(const HalfBoxes& boxes, float initial) {
  if (halves::kIsUsed) halves::pool_boxes(boxes, halves::Maximum{initial});
}

void half_average_pool(const HalfBoxes& boxes, float divisor) {
  if (halves::kIsUsed) halves::pool_boxes(boxes, halves::Average{1 / (halves::kShare * divisor)});
}

}  // namespace forge::rt::FORGE_ISA
