#include "runtime/microkernels/half/half_depthwise.h"

#include "runtime/microkernels/half/half_simd.h"

namespace forge::rt::FORGE_ISA {
namespace halves {
namespace {

template <int Width, int Stride>
FORGE_INLINE void add_window_row(Halves (&sums)[kHalfDepthwisePixels], const f16* const* inputs,
                                 Dim offset, const f16* weights) {
  constexpr int kSpan = half_depthwise_span(Width, Stride);
  Halves weight[Width];
  FORGE_UNROLL
  for (int x = 0; x < Width; ++x) weight[x] = load(weights + x * kPanel);
  Halves input[kSpan];
  // In two parts, as FORGE_UNROLL stops at 16.
  FORGE_UNROLL
  for (int i = 0; i < kSpan / 2; ++i) input[i] = load(inputs[i] + offset);
  FORGE_UNROLL
  for (int i = kSpan / 2; i < kSpan; ++i) input[i] = load(inputs[i] + offset);
  FORGE_UNROLL
  for (int x = 0; x < Width; ++x) {
    FORGE_UNROLL
    for (int i = 0; i < kHalfDepthwisePixels; ++i) {
      sums[i] = multiply_add(input[i * Stride + x], weight[x], sums[i]);
    }
  }
}

template <int Width, int Stride>
FORGE_NO_INLINE void convolve_tiles(const HalfDepthwiseTile& given,
                                    const HalfDepthwiseFilter& filter, Range channels) {
  constexpr int kSpan = half_depthwise_span(Width, Stride);
  const HalfDepthwiseTile tile = given;
  const Halves low = splat(filter.low);
  const Halves high = splat(filter.high);
  // From a panel's first vector to its second, and from there to the next panel, take turns.
  const Dim both_steps = kLanes ^ (filter.panel_stride - kLanes);
  for (Dim index = 0; index < tile.count; ++index) {
    const f16* column = filter.panels;
    const f16* bias = filter.bias;
    Dim step = kLanes;
    Dim from = index * tile.input_step + channels.begin;
    Dim to = index * tile.output_step + channels.begin;
    for (Dim left = channels.end - channels.begin; left > 0; left -= kLanes) {
      Halves sums[kHalfDepthwisePixels];
      const Halves first = load(bias);
      FORGE_UNROLL
      for (Halves& sum : sums) sum = first;
      const f16* const* inputs = tile.inputs;
      const f16* weights = column;
      for (Dim rows = tile.rows;; inputs += kSpan, weights += Width * kPanel) {
        add_window_row<Width, Stride>(sums, inputs, from, weights);
        if (--rows == 0) break;
      }
      FORGE_UNROLL
      for (int i = 0; i < kHalfDepthwisePixels; ++i) {
        store(tile.outputs[i] + to, clamp(sums[i], low, high));
      }
      from += kLanes;
      to += kLanes;
      bias += kLanes;
      column += step;
      step ^= both_steps;
    }
  }
}

}  // namespace
}  // namespace halves

void half_depthwise(const HalfDepthwiseTile& tile, const HalfDepthwiseFilter& filter,
                    Range channels) {
  using halves::convolve_tiles;
  if (!halves::kIsUsed) return;
  const bool steps = tile.stride == 2;
  switch (tile.width) {
    case 3:
      return (steps ? convolve_tiles<3, 2> : convolve_tiles<3, 1>)(tile, filter, channels);
    case 5:
      return (steps ? convolve_tiles<5, 2> : convolve_tiles<5, 1>)(tile, filter, channels);
    case 7:
      return convolve_tiles<7, 1>(tile, filter, channels);
    default:
      return convolve_tiles<1, 1>(tile, filter, channels);
  }
}

}  // namespace forge::rt::FORGE_ISA
