#pragma once

#include "runtime/microkernels/panel_vectors.h"
#include "runtime/microkernels/sliding.h"

// The commonest depthwise layer: 3x3, with a stride of 1 and an output as wide as its input. With
// AVX-512, a tile's nine products for each store are too few to hide its bursts of loads and
// stores. This keeps all the weights in registers, and finishes one output at each column.
namespace forge::rt::FORGE_ISA {

FORGE_INLINE bool is_plain_3x3(const SlidingBand& band) {
  return band.size == 3 && band.stride == 1 && band.dilation == 1 && band.before == 1 &&
         band.output_width == band.input_width;
}

// Works on Vectors packets of channels. A lone packet has only `lanes` of them.
template <int Vectors>
class RowSlider {
 public:
  FORGE_INLINE RowSlider(const SlidingBand& band, Dim channel, Dim lanes, float low, float high)
      : channel_(channel),
        lanes_(Vectors == 1 ? lanes : kLanes),
        channels_(band.output.stride),
        width_(band.output_width),
        low_(splat(low)),
        high_(splat(high)) {
    constexpr Dim kPanelStride = 9 * kPanel;
    const float* weights = column_of(band.panels, kPanelStride, channel);
    const float* bias = band.output.bias;
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      bias_.at[v] = bias != nullptr ? load(bias + channel + v * kLanes) : splat(0);
      FORGE_UNROLL
      for (int i = 0; i < 9; ++i) {
        weights_[i].at[v] = load_weights(weights + i * kPanel, kPanelStride, v);
      }
    }
  }

  FORGE_INLINE void slide(const WindowRows& window, float* to) const {
    // A row of padding reads the same zeros again and again.
    static constexpr float kZeros[Vectors * kLanes] = {};
    const float* from[3];
    Dim steps[3];
    FORGE_UNROLL
    for (int y = 0; y < 3; ++y) {
      const int index = y - window.skipped;
      const bool is_inside = index >= 0 && index < window.count;
      from[y] = is_inside ? window.inputs[index] + channel_ : kZeros;
      steps[y] = is_inside ? channels_ : 0;
    }

    // The outputs before, at and after the column in hand.
    Packets sums[3] = {bias_, bias_, bias_};
    add_column(from, sums);
    to += channel_;
    for (Dim left = width_ - 1; left > 0; --left, to += channels_) {
      FORGE_UNROLL
      for (int y = 0; y < 3; ++y) from[y] += steps[y];
      sums[0] = sums[1];
      sums[1] = sums[2];
      sums[2] = bias_;
      add_column(from, sums);
      finish(sums[0], to);
    }
    finish(sums[1], to);
  }

 private:
  struct Packets {
    Packet at[Vectors];
  };

  FORGE_INLINE void add_column(const float* const (&from)[3], Packets (&sums)[3]) const {
    FORGE_UNROLL
    for (int y = 0; y < 3; ++y) {
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const Packet input = Vectors == 1 ? load_part(from[y], lanes_) : load(from[y] + v * kLanes);
        FORGE_UNROLL
        for (int i = 0; i < 3; ++i) {
          sums[i].at[v] = pmadd(input, weights_[y * 3 + 2 - i].at[v], sums[i].at[v]);
        }
      }
    }
  }

  FORGE_INLINE void finish(const Packets& sums, float* to) const {
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      store_part(to + v * kLanes, clamp(sums.at[v], low_, high_), lanes_);
    }
  }

  Dim channel_;
  Dim lanes_;
  Dim channels_;
  Dim width_;
  Packet low_;
  Packet high_;
  Packets bias_;
  Packets weights_[9];
};

// Gives the channel after those that it has done.
template <int Vectors>
FORGE_NO_INLINE Dim slide_3x3(const SlidingBand& band, Range channels, float low, float high) {
  const Dim row_floats = band.output_width * band.output.stride;
  Dim channel = channels.begin;
  for (; channel + (Vectors == 1 ? 1 : Vectors * kLanes) <= channels.end;
       channel += Vectors * kLanes) {
    const RowSlider<Vectors> slider(band, channel, min(kLanes, channels.end - channel), low, high);
    for (Dim row = 0; row < band.rows; ++row) {
      slider.slide(band.windows[row], band.output.data + row * row_floats);
    }
  }
  return channel;
}

}  // namespace forge::rt::FORGE_ISA
