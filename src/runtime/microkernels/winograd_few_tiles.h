#pragma once

#include "runtime/microkernels/winograd_points.h"

// With few tiles, storing a transformed filter and loading it again takes longer than multiplying
// by it. So these GEMMs transform a 3 x 3 piece along the inner axis in registers, which only
// AVX-512 has enough of.
namespace forge::rt::FORGE_ISA {

constexpr bool kTransformsInRegisters = kLanes == kPanel;
constexpr Dim kFewTiles = 12;

// The GEMMs at all the inner points of one outer point, for kWinogradTileUnit tiles and one panel.
struct LineGemm {
  const float* const* line;  // of the filter: a pointer for each kernel position
  Dim k_size;
  const float* inputs;
  Dim input_stride;
  float* sums;
  Dim sum_stride;
  bool adds;  // to the sums of earlier channels
  // Two kernel positions of the weights that come next, to prefetch.
  const float* later[2];
};

FORGE_NO_INLINE inline void line_gemm(const LineGemm& gemm) {
  constexpr int kTiles = kWinogradTileUnit;
  Packet sums[kAxisPoints][kTiles];
  const float* inputs[kAxisPoints];
  FORGE_UNROLL
  for (int j = 0; j < kAxisPoints; ++j) {
    inputs[j] = gemm.inputs + j * gemm.input_stride;
    FORGE_UNROLL
    for (int t = 0; t < kTiles; ++t) sums[j][t] = splat(0);
  }
  FORGE_NO_UNROLL
  for (Dim at = 0; at < gemm.k_size * kPanel; at += kPanel) {
    FORGE_OPAQUE(at);
    prefetch_for_later(gemm.later[0] + at);
    prefetch_for_later(gemm.later[1] + at);
    Packet filter[3];
    FORGE_UNROLL
    for (int j = 0; j < 3; ++j) filter[j] = load(gemm.line[j] + at);
    Points weights;
    filter_transform(filter, weights);
    FORGE_UNROLL
    for (int j = 0; j < kAxisPoints; ++j) {
      // A plain pointer lets Intel's cores fold the load into the multiply-add.
      FORGE_OPAQUE(inputs[j]);
      FORGE_UNROLL
      for (int t = 0; t < kTiles; ++t) {
        sums[j][t] = pmadd(splat(inputs[j][t * kWinogradK]), weights[j], sums[j][t]);
      }
      ++inputs[j];
    }
  }
  float* to = gemm.sums;
  const Dim stride = gemm.sum_stride;
  const bool adds = gemm.adds;
  FORGE_UNROLL
  for (int j = 0; j < kAxisPoints; ++j, to += stride) {
    FORGE_UNROLL
    for (int t = 0; t < kTiles; ++t) {
      float* sum = to + t * kWinogradColumns;
      store(sum, adds ? padd(sums[j][t], load(sum)) : sums[j][t]);
    }
  }
}

// Gives the line that a 3 x 3 filter has at a point of the outer axis, as [3, kWinogradK, kPanel].
FORGE_NO_INLINE inline void filter_line_at(const float* const* square, float point, Dim k_size,
                                           float* to) {
  const Packet factor = splat(point);
  for (int j = 0; j < 3; ++j, to += kWinogradK * kPanel) {
    const float* const top = square[j];
    const float* const middle = square[3 + j];
    const float* const bottom = square[6 + j];
    for (Dim at = 0; at < k_size * kPanel; at += kLanes) {
      store(to + at,
            pmadd(pmadd(load(bottom + at), factor, load(middle + at)), factor, load(top + at)));
    }
  }
}

}  // namespace forge::rt::FORGE_ISA
