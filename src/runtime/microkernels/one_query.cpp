#include "runtime/microkernels/one_query.h"

#include "runtime/microkernels/panel_vectors.h"

namespace forge::rt::FORGE_ISA {
namespace {

// Independent sums, which keep the multipliers busy.
constexpr int kQuerySums = 4;
// A cache has left the processor's own by the next token, and its rows may lie far apart.
constexpr Dim kRowsAhead = 8;

}  // namespace

void dot_each_row(const StridedRows& rows, const float* vector, float* dots) {
  const Dim ahead = kRowsAhead * rows.stride;
  for (Dim first = 0; first < rows.count; first += kQuerySums) {
    const float* from[kQuerySums];
    Packet sums[kQuerySums];
    FORGE_UNROLL
    for (int r = 0; r < kQuerySums; ++r) {
      from[r] = rows.data + min(first + r, rows.count - 1) * rows.stride;
      sums[r] = splat(0);
    }
    Dim i = 0;
    for (; i + kLanes <= rows.length; i += kLanes) {
      FORGE_UNROLL
      for (int r = 0; r < kQuerySums; ++r) {
        if (i % kPanel == 0) prefetch(from[r] + i + ahead);
        sums[r] = pmadd(load(from[r] + i), load(vector + i), sums[r]);
      }
    }
    FORGE_UNROLL
    for (int r = 0; r < kQuerySums; ++r) {
      float dot = sum_of_lanes(sums[r]);
      FORGE_NO_UNROLL
      for (Dim rest = i; rest < rows.length; ++rest) dot += from[r][rest] * vector[rest];
      if (first + r < rows.count) dots[first + r] = dot;
    }
  }
}

void sum_weighted_rows(const StridedRows& rows, const float* weights, float* sum) {
  const Dim ahead = kRowsAhead * rows.stride;
  Dim column = 0;
  for (; column + kQuerySums * kLanes <= rows.length; column += kQuerySums * kLanes) {
    Packet sums[kQuerySums];
    FORGE_UNROLL
    for (Packet& part : sums) part = splat(0);
    for (Dim row = 0; row < rows.count; ++row) {
      const float* from = rows.data + row * rows.stride + column;
      FORGE_UNROLL
      for (int v = 0; v < kQuerySums; ++v) {
        if (v % kPanelVectors == 0) prefetch(from + v * kLanes + ahead);
        sums[v] = pmadd(splat(weights[row]), load(from + v * kLanes), sums[v]);
      }
    }
    FORGE_UNROLL
    for (int v = 0; v < kQuerySums; ++v) store(sum + column + v * kLanes, sums[v]);
  }
  for (; column < rows.length; column += kLanes) {
    const Dim lanes = min(kLanes, rows.length - column);
    Packet part = splat(0);
    FORGE_NO_UNROLL
    for (Dim row = 0; row < rows.count; ++row) {
      part = pmadd(splat(weights[row]), load_part(rows.data + row * rows.stride + column, lanes),
                   part);
    }
    store_part(sum + column, part, lanes);
  }
}

}  // namespace forge::rt::FORGE_ISA
