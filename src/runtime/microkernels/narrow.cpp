#include "runtime/microkernels/narrow.h"

#include "runtime/microkernels/panel_vectors.h"

namespace forge::rt::FORGE_ISA {
namespace {

constexpr int kNarrowPixels = kMaxTileRows;

FORGE_INLINE void dot_products(const DotProducts& conv, const float* const* table, Dim shift,
                               const float* weights, float (&results)[kNarrowPixels]) {
  Packet sums[kNarrowPixels];
  FORGE_UNROLL
  for (int p = 0; p < kNarrowPixels; ++p) sums[p] = splat(0);
  for (Dim left = conv.positions; left > 0; --left, table += kNarrowPixels, weights += conv.kc) {
    Dim k = 0;
    FORGE_NO_UNROLL
    for (; k + kLanes <= conv.kc; k += kLanes) {
      const Packet weight = load(weights + k);
      FORGE_UNROLL
      for (int p = 0; p < kNarrowPixels; ++p)
        sums[p] = pmadd(load(table[p] + shift + k), weight, sums[p]);
    }
    if (k == conv.kc) continue;
    const Dim lanes = conv.kc - k;
    const Packet weight = load_part(weights + k, lanes);
    FORGE_UNROLL
    for (int p = 0; p < kNarrowPixels; ++p) {
      sums[p] = pmadd(load_part(table[p] + shift + k, lanes), weight, sums[p]);
    }
  }
  FORGE_UNROLL
  for (int p = 0; p < kNarrowPixels; ++p) results[p] = sum_of_lanes(sums[p]);
}

void run_tile(const DotProducts& conv, const float* const* table, Dim shift, Dim pixel, int count) {
  const Output& output = conv.output;
  for (Dim column = 0; column < output.stride; ++column) {
    float sums[kNarrowPixels];
    dot_products(conv, table, shift, conv.weights + column * conv.positions * conv.kc, sums);
    FORGE_NO_UNROLL
    for (int p = 0; p < count; ++p) {
      const Dim at = (pixel + p) * output.stride + column;
      float sum = sums[p];
      if (output.bias != nullptr) sum += output.bias[column];
      if (output.addend != nullptr) sum += output.addend[at];
      sum = sum < output.low ? output.low : sum;
      output.data[at] = sum > output.high ? output.high : sum;
    }
  }
}

}  // namespace

void narrow_pixels(const DotProducts& conv, Range pixels, int worker) {
  for_each_tile<kNarrowPixels>(*conv.indirection, pixels, worker,
                               [&](const float* const* table, Dim shift, Dim pixel, int count) {
                                 run_tile(conv, table, shift, pixel, count);
                               });
}

}  // namespace forge::rt::FORGE_ISA
