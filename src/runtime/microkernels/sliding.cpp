#include "runtime/microkernels/sliding.h"

#include "runtime/microkernels/panel_vectors.h"

namespace forge::rt::FORGE_ISA {
namespace {

// Works on Vectors packets of channels. A step takes in Stride columns and completes one output.
// If IsPart, there is one packet, of which only some lanes exist.
template <int Size, int Stride, int Vectors, bool IsPart>
class Slider {
 public:
  FORGE_INLINE Slider(const SlidingBand& band, Dim channel, Dim lanes)
      : band_(band),
        weights_(column_of(band.panels, kPanelStride, channel)),
        channel_(channel),
        lanes_(IsPart ? lanes : kLanes),
        low_(splat(band.output.low)),
        high_(splat(band.output.high)) {
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      bias_[v] =
          band.output.bias != nullptr ? load(band.output.bias + channel + v * kLanes) : splat(0);
      if constexpr (kHoldsWeights) {
        FORGE_UNROLL
        for (int y = 0; y < Size; ++y) {
          FORGE_UNROLL
          for (int x = 0; x < Size; ++x) held_[y * Size + x][v] = load_weight(y * Size + x, v);
        }
      }
    }
  }

  // Computes the row's outputs from `first` on, a dilation apart.
  FORGE_INLINE void slide(Dim row, Dim first) {
    const Dim channels = band_.output.stride;
    const Dim step = band_.dilation * channels;
    const auto width = static_cast<size_t>(band_.input_width * channels);
    const float* inputs[Size];
    FORGE_UNROLL
    for (int y = 0; y < Size; ++y) inputs[y] = band_.inputs[row][y];
    float* const data = band_.output.data;
    const float* const addend = band_.output.addend;

    const Dim start = (row * band_.output_width + first) * channels + channel_;
    const Dim end = (row + 1) * band_.output_width * channels;
    Dim from = (first - band_.before) * channels + channel_;
    Packet sums[kOpen][Vectors];
    FORGE_UNROLL
    for (int i = 0; i < kOpen; ++i) open(sums[i]);
    FORGE_NO_UNROLL
    for (Dim to = start - (kOpen - 1) * step; to < end; to += step) {
      FORGE_UNROLL
      for (int x = 0; x < Stride; ++x, from += step) {
        if (static_cast<size_t>(from) < width) add_column(inputs, from, x, sums);
      }
      Packet done[Vectors];
      open(done);
      rotate(done, sums);
      if (to >= start) close(done, data, addend, to);
    }
  }

 private:
  // So many outputs have a step's first column in their window. The newest comes first.
  static constexpr int kOpen = (Size + Stride - 1) / Stride;
  static constexpr Dim kPanelStride = Size * Size * kPanel;
  static constexpr bool kHoldsWeights = (Size * Size + kOpen + 1) * Vectors < kRegisters;

  FORGE_INLINE Packet load_weight(int position, int v) const {
    return load_weights(weights_ + position * kPanel, kPanelStride, v);
  }

  FORGE_INLINE Packet load_channels(const float* from) const {
    return IsPart ? load_part(from, lanes_) : load(from);
  }

  FORGE_INLINE void open(Packet (&sums)[Vectors]) const {
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) sums[v] = bias_[v];
  }

  // Written as swaps, because Clang turns a plain shift into memmove, and the registers into
  // memory.
  static FORGE_INLINE void rotate(Packet (&carried)[Vectors], Packet (&sums)[kOpen][Vectors]) {
    FORGE_UNROLL
    for (int i = 0; i < kOpen; ++i) {
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const Packet older = sums[i][v];
        sums[i][v] = carried[v];
        carried[v] = older;
      }
    }
  }

  FORGE_INLINE void add_column(const float* const (&inputs)[Size], Dim from, int column,
                               Packet (&sums)[kOpen][Vectors]) const {
    FORGE_UNROLL
    for (int y = 0; y < Size; ++y) {
      if (inputs[y] == nullptr) continue;
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const Packet input = load_channels(inputs[y] + from + v * kLanes);
        FORGE_UNROLL
        for (int i = kOpen - 1; i >= 0; --i) {
          const int x = i * Stride + column;
          if (x >= Size) continue;
          const int position = y * Size + x;
          sums[i][v] = pmadd(input, kHoldsWeights ? held_[position][v] : load_weight(position, v),
                             sums[i][v]);
        }
      }
    }
  }

  FORGE_INLINE void close(const Packet (&sums)[Vectors], float* data, const float* addend,
                          Dim at) const {
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v, at += kLanes) {
      const Packet sum = addend != nullptr ? padd(sums[v], load_channels(addend + at)) : sums[v];
      store_part(data + at, clamp(sum, low_, high_), lanes_);
    }
  }

  const SlidingBand& band_;
  const float* weights_;
  Dim channel_;
  Dim lanes_;
  Packet low_;
  Packet high_;
  Packet bias_[Vectors];
  Packet held_[Size * Size][Vectors];
};

template <int Size, int Stride, int Vectors, bool IsPart>
FORGE_NO_INLINE void slide_channels(const SlidingBand& band, Dim channel, Dim lanes) {
  Slider<Size, Stride, Vectors, IsPart> slider(band, channel, lanes);
  const Dim phases = min(band.dilation, band.output_width);
  for (Dim row = 0; row < band.rows; ++row) {
    for (Dim first = 0; first < phases; ++first) slider.slide(row, first);
  }
}

// A band's rows, in the channels in hand, stay in the first-level cache for each window they are
// in.
template <int Size, int Stride>
void slide_all(const SlidingBand& band, Range channels) {
  constexpr int kVectors = (Size == 3 && kRegisters == 32) || (Size < 7 && kLanes == 8) ? 2 : 1;
  Dim channel = channels.begin;
  for (; channel + kVectors * kLanes <= channels.end; channel += kVectors * kLanes) {
    slide_channels<Size, Stride, kVectors, false>(band, channel, kLanes);
  }
  for (; channel < channels.end; channel += kLanes) {
    slide_channels<Size, Stride, 1, true>(band, channel, min(kLanes, channels.end - channel));
  }
}

}  // namespace

void slide_band(const SlidingBand& band, Range channels) {
  const bool steps = band.stride == 2;
  if (band.size == 3)
    return steps ? slide_all<3, 2>(band, channels) : slide_all<3, 1>(band, channels);
  if (band.size == 5)
    return steps ? slide_all<5, 2>(band, channels) : slide_all<5, 1>(band, channels);
  slide_all<7, 1>(band, channels);
}

}  // namespace forge::rt::FORGE_ISA
