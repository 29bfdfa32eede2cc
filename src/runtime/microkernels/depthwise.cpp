#include "runtime/microkernels/depthwise.h"

#include "runtime/microkernels/panel_vectors.h"

namespace forge::rt::FORGE_ISA {
namespace {

// The pixels of a tile share each load of weights.
constexpr int kDepthwisePixels = 4;
constexpr int kDepthwiseVectors = kRegisters == 32 && kLanes == 4 ? 4 : 2;
static_assert(kDepthwisePixels <= kMaxTileRows);

// A tile of one packet may be short of channels, and uses only the first `lanes`.
template <int Vectors>
FORGE_INLINE Packet load_channels(const float* from, Dim lanes) {
  return Vectors == 1 ? load_part(from, lanes) : load(from);
}

template <int Vectors>
FORGE_INLINE void run_tile(const Depthwise& conv, const float* const* table, Dim shift, Dim pixel,
                           int count, Dim channel, Dim lanes) {
  const Output& output = conv.output;
  const Dim panel_stride = conv.kernel_size * kPanel;
  Packet sums[kDepthwisePixels][Vectors];
  FORGE_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    const Packet bias =
        output.bias != nullptr ? load(output.bias + channel + v * kLanes) : splat(0);
    FORGE_UNROLL
    for (int p = 0; p < kDepthwisePixels; ++p) sums[p][v] = bias;
  }

  const float* weights = column_of(conv.panels, panel_stride, channel);
  for (Dim left = conv.kernel_size; left > 0;
       --left, table += kDepthwisePixels, weights += kPanel) {
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const Packet weight = load_weights(weights, panel_stride, v);
      FORGE_UNROLL
      for (int p = 0; p < kDepthwisePixels; ++p) {
        const Packet x = load_channels<Vectors>(table[p] + shift + channel + v * kLanes, lanes);
        sums[p][v] = pmadd(x, weight, sums[p][v]);
      }
    }
  }

  const Packet low = splat(output.low);
  const Packet high = splat(output.high);
  FORGE_UNROLL
  for (int p = 0; p < kDepthwisePixels; ++p) {
    if (p >= count) break;
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const Dim at = (pixel + p) * output.stride + channel + v * kLanes;
      Packet sum = sums[p][v];
      if (output.addend != nullptr) {
        sum = padd(sum, load_channels<Vectors>(output.addend + at, lanes));
      }
      store_part(output.data + at, clamp(sum, low, high), lanes);
    }
  }
}

}  // namespace

void depthwise_pixels(const Depthwise& conv, Dim begin, Dim end, int worker) {
  // A copy, which no store to the output can change.
  const Depthwise local = conv;
  const Dim channels = local.output.stride;
  const auto run_tiles = [&](const float* const* table, Dim shift, Dim pixel, int count) {
    Dim channel = 0;
    for (; channel + kDepthwiseVectors * kLanes <= channels;
         channel += kDepthwiseVectors * kLanes) {
      run_tile<kDepthwiseVectors>(local, table, shift, pixel, count, channel, kLanes);
    }
    for (; channel < channels; channel += kLanes) {
      run_tile<1>(local, table, shift, pixel, count, channel, min(kLanes, channels - channel));
    }
  };
  for_each_tile<kDepthwisePixels>(*local.indirection, {begin, end}, worker, run_tiles);
}

}  // namespace forge::rt::FORGE_ISA
