// Depthwise convolution in float16.
#include "runtime/kernels/half/half_depthwise.h"

#include "runtime/kernel.h"
#include "runtime/kernels/conv/packed_conv.h"
#include "runtime/kernels/half/half_activation.h"
#include "runtime/microkernels/half/half_depthwise.h"
#include "runtime/pieces.h"

namespace forge::rt {
namespace {

constexpr Dim kTilePixels = kHalfDepthwisePixels;

// The scratch memory holds a pixel of zeros, one for the outputs that do not exist, a panel of
// weights and one of biases for the last channels, and the table of pointers.
Dim pixel_bytes(const Window& window) {
  return whole_cache_lines(dim_product(window.channels, sizeof(f16)));
}

Dim last_panel_bytes(const Window& window) {
  return whole_cache_lines(dim_product(dim_sum(window.kernel_size(), 1), kPanel * sizeof(f16)));
}

class HalfRowConvolver {
 public:
  HalfRowConvolver(const HalfLayer& layer, const Window& window, char* scratch)
      : layer_(layer),
        down_(window.axes[1]),
        across_(window.axes[2]),
        channels_(window.channels),
        positions_(window.kernel_size()),
        shares_inputs_(across_.dilation == 1 && shares_half_inputs(across_.size, across_.stride)),
        zeros_(reinterpret_cast<f16*>(scratch)),
        discarded_(reinterpret_cast<f16*>(scratch + pixel_bytes(window))),
        last_panel_(reinterpret_cast<f16*>(scratch + 2 * pixel_bytes(window))),
        table_(reinterpret_cast<const f16**>(scratch + 2 * pixel_bytes(window) +
                                             last_panel_bytes(window))) {
    std::memset(zeros_, 0, channels_ * sizeof(f16));
    if (channels_ % kHalfLanes != 0) gather_last_panel();
  }

  void convolve(const ImageRows<f16>& input, Dim row, f16* to) const {
    // Rows of padding are left out, but for one if there is nothing else.
    const Dim top = row * down_.stride - down_.before;
    Range window_rows{0, down_.size};
    while (window_rows.begin + 1 < window_rows.end &&
           top + window_rows.begin * down_.dilation < 0) {
      ++window_rows.begin;
    }
    while (window_rows.begin + 1 < window_rows.end &&
           top + (window_rows.end - 1) * down_.dilation >= down_.input) {
      --window_rows.end;
    }

    HalfDepthwiseTile tile;
    tile.width = shares_inputs_ ? across_.size : 1;
    tile.stride = shares_inputs_ ? across_.stride : 1;
    tile.rows = (window_rows.end - window_rows.begin) * (shares_inputs_ ? 1 : across_.size);
    tile.inputs = table_;
    tile.input_step = kTilePixels * across_.stride * channels_;
    tile.output_step = kTilePixels * channels_;
    for (Dim x = 0; x < across_.output; x += tile.count * kTilePixels) {
      tile.count = maximum<Dim>(unpadded_tiles(x), 1);
      const f16** entry = table_;
      for (Dim ky = window_rows.begin; ky < window_rows.end; ++ky) {
        const Dim y = top + ky * down_.dilation;
        const bool exists = y >= 0 && y < down_.input;
        if (!exists) tile.count = 1;
        entry = locate(exists ? input.at(y) : nullptr, x, entry);
      }
      for (Dim i = 0; i < kTilePixels; ++i) {
        tile.outputs[i] = x + i < across_.output ? to + (x + i) * channels_ : discarded_;
      }
      run(tile, window_rows.begin * across_.size);
    }
  }

 private:
  // The last vector overlaps the one before, and so may lie across two panels.
  void gather_last_panel() const {
    for (Dim lane = 0; lane < kHalfLanes; ++lane) {
      const Dim channel = channels_ - kHalfLanes + lane;
      const f16* weights =
          layer_.panels + channel / kPanel * positions_ * kPanel + channel % kPanel;
      for (Dim i = 0; i < positions_; ++i) last_panel_[i * kPanel + lane] = weights[i * kPanel];
      last_panel_[positions_ * kPanel + lane] = layer_.output.bias[channel];
    }
  }

  // How many whole tiles from this pixel on meet no padding along the row.
  Dim unpadded_tiles(Dim x) const {
    const Dim first = x * across_.stride - across_.before;
    const Dim room = across_.input - 1 - first - (across_.size - 1) * across_.dilation;
    if (first < 0 || room < 0) return 0;
    return minimum(room / across_.stride + 1, across_.output - x) / kTilePixels;
  }

  // Writes the pointers into one row of the input, which is null for padding. Gives their end.
  const f16** locate(const f16* row, Dim x, const f16** entry) const {
    const Dim first = x * across_.stride - across_.before;
    const auto width = static_cast<size_t>(row != nullptr ? across_.input : 0);
    const Dim channels = channels_;
    const f16* zeros = zeros_;
    const auto pixel = [&](Dim at) {
      return static_cast<size_t>(at) < width ? row + at * channels : zeros;
    };
    if (shares_inputs_) {
      const Dim end = first + half_depthwise_span(across_.size, across_.stride);
      for (Dim at = first; at < end; ++at) *entry++ = pixel(at);
      return entry;
    }
    const Dim pixels = minimum(kTilePixels, across_.output - x);
    for (Dim kx = 0; kx < across_.size; ++kx) {
      for (Dim i = 0; i < kTilePixels; ++i) {
        *entry++ = i < pixels ? pixel(first + i * across_.stride + kx * across_.dilation) : zeros;
      }
    }
    return entry;
  }

  void run(const HalfDepthwiseTile& tile, Dim first_position) const {
    const auto convolve_tiles = microkernel::half_depthwise(layer_.cpu);
    HalfDepthwiseFilter filter{layer_.panels + first_position * kPanel, positions_ * kPanel,
                               layer_.output.bias, layer_.output.low, layer_.output.high};
    convolve_tiles(tile, filter, {0, channels_ / kHalfLanes * kHalfLanes});
    if (channels_ % kHalfLanes == 0) return;
    filter.panels = last_panel_ + first_position * kPanel;
    filter.bias = last_panel_ + positions_ * kPanel;
    convolve_tiles(tile, filter, {channels_ - kHalfLanes, channels_});
  }

  const HalfLayer& layer_;
  Window::Axis down_;
  Window::Axis across_;
  Dim channels_;
  Dim positions_;
  bool shares_inputs_;
  f16* zeros_;
  f16* discarded_;
  f16* last_panel_;
  const f16** table_;
};

Status half_depthwise_conv(Context& c) {
  constexpr Dim kMacCost = 2;  // against one in a GEMM
  ConvSize size;
  FORGE_TRY(resolve_packed(c, size));
  const auto params = c.params<ConvParams>();
  const HalfLayer layer = half_layer(c, params.clamp, params.activation);
  const Window& window = size.window;
  const Dim height = window.axes[1].output;
  const Dim width = window.axes[2].output;
  const Dim input_row = window.axes[2].input * window.channels;
  const Dim row_cost = dim_product(width * window.channels, kMacCost * window.kernel_size());
  return watched_parallel_for(
      c, window.batch * height, row_cost, [&](Dim row, Dim end, int worker) {
        while (row < end) {
          const Dim image = row / height;
          const Range rows{row - image * height, minimum(end - image * height, height)};
          const f16* input = c.input(0).as<f16>() + image * window.axes[1].input * input_row;
          convolve_half_rows(layer, window, {input, input_row}, rows,
                             halves_from(layer.output, row * width),
                             c.scratch<char>() + worker * half_depthwise_bytes(window));
          row += rows.end - rows.begin;
        }
      });
}

}  // namespace

bool is_half_depthwise(const ConvSize& size) {
  const Window& window = size.window;
  return window.rank <= 2 && size.group_channels == 1 && size.output_channels >= kHalfLanes &&
         may_equal(window.channels, size.output_channels);
}

Dim half_depthwise_bytes(const Window& window) {
  // No tile has more pointers than one for each of its pixels at each kernel position.
  const Dim table_bytes = dim_product(window.kernel_size(), kTilePixels * sizeof(f16*));
  return dim_sum(dim_product(pixel_bytes(window), 2),
                 dim_sum(last_panel_bytes(window), whole_cache_lines(table_bytes)));
}

void convolve_half_rows(const HalfLayer& layer, const Window& window, const ImageRows<f16>& input,
                        Range rows, const HalfOutput& output, char* scratch) {
  const HalfRowConvolver convolver(layer, window, scratch);
  const Dim width = window.axes[2].output;
  for (Dim row = rows.begin; row < rows.end; ++row) {
    const HalfOutput to = halves_from(output, (row - rows.begin) * width);
    convolver.convolve(input, row, to.data);
    activate_halves(layer.cpu, layer.activation, to, width, {0, window.channels});
  }
}

Status half_depthwise_conv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(set_packed_shape(c, size));
  if (!is_half_depthwise(size)) return c.malformed();
  c.reserve_scratch(dim_product(half_depthwise_bytes(size.window), c.threads()));
  return Status::ok;
}

FORGE_KERNEL(HalfDepthwiseConv, (f16), half_step<half_depthwise_conv>, kUsesLibm)

}  // namespace forge::rt
