// A tile keeps the sums of Pixels adjacent outputs, for Vectors packets of channels, in registers.
// It takes in one row of the window at a time, so the padding above and below costs nothing.
#include "runtime/microkernels/sliding.h"

#include "runtime/microkernels/panel_vectors.h"
#include "runtime/microkernels/sliding_3x3.h"

namespace forge::rt::FORGE_ISA {
namespace {

constexpr int kSlidingVectors = kRegisters == 32 && kLanes == 4 ? 2 : 1;

// Stands in for the padding beside a row, and for a missing bias.
alignas(64) constexpr float kZeroPackets[kSlidingVectors * kLanes] = {};

// The tiles that lie one below the other in a band, in some of the channels.
struct TileStack {
  Dim output_column;
  Range channels;
  float low;
  float high;
};

// If IsPart, there is one packet, of which only some lanes may exist.
template <int Size, int Stride, int Pixels, int Vectors, bool IsPart>
class SlidingTile {
 public:
  FORGE_INLINE SlidingTile(const SlidingBand& band, Dim output_column)
      : step_(band.dilation * band.output.stride),
        start_((output_column * Stride - band.before) * band.output.stride) {
    const auto width = static_cast<size_t>(band.input_width * band.output.stride);
    FORGE_UNROLL
    for (int column = 0; column < kColumns; ++column) {
      is_inside_[column] = !is_edge(column) || static_cast<size_t>(start_ + column * step_) < width;
    }
  }

  FORGE_INLINE void accumulate(const WindowRows& window, const float* weights, const float* bias,
                               Dim channel, Dim lanes) {
    FORGE_UNROLL
    for (int p = 0; p < Pixels; ++p) {
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) sums_[p][v] = reload(bias + v * kLanes);
    }
    weights += window.skipped * (Size * kPanel);
    const float* const* row = window.inputs;
    const float* const* const end = row + window.count;
    do {
      add_row(*row, start_ + channel, weights, lanes);
      weights += Size * kPanel;
    } while (++row != end);
  }

  template <typename Function>
  FORGE_INLINE void apply(Function function) {
    FORGE_UNROLL
    for (int p = 0; p < Pixels; ++p) {
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) sums_[p][v] = function(sums_[p][v]);
    }
  }

  FORGE_INLINE void store_at(float* to, Dim lanes) const {
    FORGE_UNROLL
    for (int p = 0; p < Pixels; ++p) {
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        store_part(to + p * step_ + v * kLanes, sums_[p][v], IsPart ? lanes : kLanes);
      }
    }
  }

 private:
  static constexpr Dim kPanelStride = Size * Size * kPanel;
  static constexpr int kColumns = (Pixels - 1) * Stride + Size;

  // Only these columns may be padding.
  static constexpr bool is_edge(int column) {
    return Pixels == 1 || column < Size / 2 || column >= kColumns - Size / 2;
  }

  FORGE_INLINE void add_row(const float* row, Dim offset, const float* weights, Dim lanes) {
    Packet held[Size][Vectors];
    FORGE_UNROLL
    for (int x = 0; x < Size; ++x) {
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        held[x][v] = load_weights(weights + x * kPanel, kPanelStride, v);
      }
    }
    // An integer, because it may start outside the row.
    uintptr_t address = reinterpret_cast<uintptr_t>(row) + offset * sizeof(float);
    FORGE_UNROLL
    for (int column = 0; column < kColumns; ++column) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      const float* from = is_inside_[column] ? reinterpret_cast<float*>(address) : kZeroPackets;
      address += step_ * sizeof(float);
      FORGE_OPAQUE(address);
      Packet inputs[Vectors];
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        inputs[v] = IsPart ? load_part(from, lanes) : load(from + v * kLanes);
      }
      // So loads run at most one column ahead, and their registers suffice.
      apply([](Packet sum) { return in_order(sum); });
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        FORGE_UNROLL
        for (int p = 0; p < Pixels; ++p) {
          const int x = column - p * Stride;
          if (x >= 0 && x < Size) sums_[p][v] = pmadd(inputs[v], held[x][v], sums_[p][v]);
        }
      }
    }
  }

  Dim step_;   // in floats, from one column to the next
  Dim start_;  // of the first column in a row
  bool is_inside_[kColumns];
  Packet sums_[Pixels][Vectors];
};

// The inputs of one tile are mostly those of the tile above, and still in the first-level cache.
template <int Size, int Stride, int Pixels, int Vectors, bool IsPart>
FORGE_NO_INLINE void run_stack(const SlidingBand& band, const TileStack& stack) {
  SlidingTile<Size, Stride, Pixels, Vectors, IsPart> tile(band, stack.output_column);
  const Dim row_floats = band.output_width * band.output.stride;
  float* const top = band.output.data + stack.output_column * band.output.stride;
  const WindowRows* const end = band.windows + band.rows;
  const Packet low = splat(stack.low);
  const Packet high = splat(stack.high);
  const bool has_high = stack.high < kUnbounded;
  for (Dim channel = stack.channels.begin; channel < stack.channels.end;
       channel += Vectors * kLanes) {
    const Dim lanes = min(kLanes, stack.channels.end - channel);
    const float* weights = column_of(band.panels, Size * Size * kPanel, channel);
    const float* bias = band.output.bias != nullptr ? band.output.bias + channel : kZeroPackets;
    float* to = top + channel;
    const WindowRows* window = band.windows;
    do {
      tile.accumulate(*window, weights, bias, channel, lanes);
      if (has_high) tile.apply([&](Packet x) { return at_most(x, high); });
      tile.apply([&](Packet x) { return at_least(x, low); });
      tile.store_at(to, lanes);
      to += row_floats;
    } while (++window != end);
  }
}

// Tiles of 7, 5 and 4 cover any run of more than 6 outputs exactly. One of 1 is half as efficient.
constexpr int kTileWidths[] = {7, 5, 4, 1};

// A function for each of those widths, or null.
struct StackRunners {
  void (*run[4])(const SlidingBand&, const TileStack&);
};

template <int Size, int Stride, int Vectors, bool IsPart>
constexpr StackRunners stack_runners() {
  constexpr auto narrow = run_stack<Size, Stride, 4, Vectors, IsPart>;
  constexpr auto single = run_stack<Size, Stride, 1, Vectors, IsPart>;
  if constexpr (IsPart && !kMasksAreFree) {
    return {{nullptr, nullptr, narrow, single}};
  } else {
    return {{run_stack<Size, Stride, 7, Vectors, IsPart>,
             run_stack<Size, Stride, 5, Vectors, IsPart>, narrow, single}};
  }
}

struct WindowRunners {
  StackRunners whole;
  StackRunners part;
};

template <int Size, int Stride>
constexpr WindowRunners kWindowRunners{stack_runners<Size, Stride, kSlidingVectors, false>(),
                                       stack_runners<Size, Stride, 1, true>()};

const WindowRunners& runners_for(const SlidingBand& band) {
  const bool steps = band.stride == 2;
  if (band.size == 3) return steps ? kWindowRunners<3, 2> : kWindowRunners<3, 1>;
  if (band.size == 5) return steps ? kWindowRunners<5, 2> : kWindowRunners<5, 1>;
  return kWindowRunners<7, 1>;
}

// The index of the tile to start a run of outputs with: the widest that leaves no awkward rest.
int choose_width(const StackRunners& runners, Dim run) {
  for (int i = 0; i < 2; ++i) {
    const Dim rest = run - kTileWidths[i];
    if (runners.run[i] != nullptr && (rest == 0 || (rest >= 4 && rest != 6))) return i;
  }
  return run >= 4 ? 2 : 3;
}

FORGE_NO_INLINE void slide_channels(const SlidingBand& band, const StackRunners& runners,
                                    TileStack stack) {
  if (stack.channels.begin == stack.channels.end) return;
  const Dim dilation = band.dilation;
  // Wide tiles take the outputs whose windows are centred inside the image.
  const Dim centre = band.size / 2 * dilation - band.before;
  const Dim end =
      min((band.input_width - centre + band.stride - 1) / band.stride, band.output_width);
  for (Dim phase = 0; phase < min(dilation, band.output_width); ++phase) {
    Dim run = (end - phase + dilation - 1) / dilation;
    for (Dim column = phase; column < band.output_width;) {
      const int choice = choose_width(runners, column * band.stride + centre < 0 ? 1 : run);
      stack.output_column = column;
      runners.run[choice](band, stack);
      column += kTileWidths[choice] * dilation;
      run -= kTileWidths[choice];
    }
  }
}

void slide_window(const SlidingBand& band, Range channels, float low, float high) {
  if constexpr (kMasksAreFree) {
    if (is_plain_3x3(band)) {
      channels.begin = slide_3x3<2>(band, channels, low, high);
      slide_3x3<1>(band, channels, low, high);
      return;
    }
  }
  const WindowRunners& runners = runners_for(band);
  const Dim whole = channels.end - (channels.end - channels.begin) % (kSlidingVectors * kLanes);
  slide_channels(band, runners.whole, {0, {channels.begin, whole}, low, high});
  slide_channels(band, runners.part, {0, {whole, channels.end}, low, high});
}

// Few depthwise layers have a residual, so it gets a pass of its own and no code in each tile.
void add_residual(const Output& output, Dim pixels, Range channels) {
  for (Dim pixel = 0; pixel < pixels; ++pixel) {
    for (Dim channel = channels.begin; channel < channels.end; channel += kLanes) {
      const Dim at = pixel * output.stride + channel;
      const Dim lanes = min(kLanes, channels.end - channel);
      const Packet sum =
          padd(load_part(output.data + at, lanes), load_part(output.addend + at, lanes));
      store_part(output.data + at, clamp(sum, splat(output.low), splat(output.high)), lanes);
    }
  }
}

}  // namespace

void slide_band(const SlidingBand& band, Range channels) {
  const Output& output = band.output;
  if (output.addend == nullptr) return slide_window(band, channels, output.low, output.high);
  slide_window(band, channels, -kUnbounded, kUnbounded);
  add_residual(output, band.rows * band.output_width, channels);
}

}  // namespace forge::rt::FORGE_ISA
