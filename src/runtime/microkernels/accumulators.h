#pragma once

#include "runtime/microkernels/panel_vectors.h"

namespace forge::rt::FORGE_ISA {

// Steps along K in one iteration of a tile's inner loop.
constexpr int kSteps = 4;

// The registers in which a tile multiplies Rows rows by Vectors packets of packed weights.
template <int Rows, int Vectors>
struct Accumulators {
  Packet at[Rows][Vectors];

  FORGE_INLINE void start(const float* bias, Dim column = 0) {
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const Packet first = bias != nullptr ? load(bias + column + v * kLanes) : splat(0);
      FORGE_UNROLL
      for (int r = 0; r < Rows; ++r) at[r][v] = first;
    }
  }

  FORGE_INLINE void add(const float* addend, Dim stride, Dim last_lanes = kLanes) {
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r, addend += stride) {
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const Dim lanes = v == Vectors - 1 ? last_lanes : kLanes;
        at[r][v] = padd(at[r][v], load_masked(addend + v * kLanes, lanes));
      }
    }
  }

  FORGE_INLINE void limit(Packet high) {
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) {
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) at[r][v] = at_most(at[r][v], high);
    }
  }

  FORGE_INLINE void step(const float* const (&rows)[Rows], Dim k, const float* weights,
                         Dim panel_stride) {
    Packet right[Vectors];
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) right[v] = load_weights(weights, panel_stride, v);
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const Packet left = splat(rows[r][k]);
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) at[r][v] = pmadd(left, right[v], at[r][v]);
    }
  }

#ifdef FORGE_MULTIPLIES_BY_LANE
  template <int Lane = 0>
  FORGE_INLINE void lane_steps(const Packet (&left)[Rows], const float* weights, Dim panel_stride) {
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const Packet right = load_weights(weights + Lane * kPanel, panel_stride, v);
      FORGE_UNROLL
      for (int r = 0; r < Rows; ++r) at[r][v] = madd_lane<Lane>(right, left[r], at[r][v]);
    }
    if constexpr (Lane + 1 < kLanes) lane_steps<Lane + 1>(left, weights, panel_stride);
  }
#endif

  FORGE_INLINE void steps(const float* const (&rows)[Rows], Dim k, const float* weights,
                          Dim panel_stride) {
#ifdef FORGE_MULTIPLIES_BY_LANE
    static_assert(kSteps == kLanes);
    Packet left[Rows];
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) left[r] = load(rows[r] + k);
    lane_steps(left, weights, panel_stride);
#else
    FORGE_UNROLL
    for (int i = 0; i < kSteps; ++i) step(rows, k + i, weights + i * kPanel, panel_stride);
#endif
  }
};

}  // namespace forge::rt::FORGE_ISA
