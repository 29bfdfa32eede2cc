#pragma once

#include <algorithm>

#include "runtime/kernels/conv/conv.h"
#include "runtime/kernels/matmul/strided_product.h"
#include "runtime/microkernels/panels.h"
#include "runtime/pieces.h"

// What a convolution with an unpacked filter shares with its two gradients. Each either multiplies
// matrices of patches, a group at a time, or for a depthwise filter goes channel by channel. Sizes
// are always those of the forward convolution.
namespace forge::rt {

inline bool goes_by_channel(const ConvSize& size) {
  constexpr Dim kMaxMultiplier = 8;
  return size.group_channels == 1 && size.groups() > 1 &&
         size.output_channels / size.groups() <= kMaxMultiplier;
}

// Neighbours in a row of the output, and the input pixels under one of their kernel positions,
// which lie a stride apart.
struct PixelRun {
  Dim position;
  Dim output;
  Dim input;
  Dim count;
};

inline Dim output_rows(const Window& window) {
  return window.batch * window.axes[0].output * window.axes[1].output;
}

// Calls visit(run) for all that is not padding, in one of the output_rows().
template <typename Visit>
void for_each_run(const Window& window, Dim row, const Visit& visit) {
  const Window::Axis& across = window.axes[2];
  Window column = window;
  column.axes[2] = {};
  for_each_kernel_position(column, row, [&](Dim kernel_row, Dim input_row) {
    for (Dim k = 0; k < across.size; ++k) {
      const Dim shift = k * across.dilation - across.before;
      const Dim begin = divide_up(maximum<Dim>(-shift, 0), across.stride);
      const Dim end = minimum(divide_up(across.input - shift, across.stride), across.output);
      if (begin >= end) continue;
      visit(PixelRun{kernel_row * across.size + k, row * across.output + begin,
                     input_row * across.input + begin * across.stride + shift, end - begin});
    }
  });
}

template <typename T>
void add_channel_products(CpuFeatures cpu, const ChannelProducts<T>& products) {
  if constexpr (std::is_same_v<T, float>) {
    microkernel::add_float_channels(cpu)(products);
  } else if constexpr (std::is_same_v<T, double>) {
    microkernel::add_double_channels(cpu)(products);
  } else {
    microkernel::add_word_channels(cpu)(products);
  }
}

// Threads share out the channels in units of this many.
constexpr Dim kChannelUnit = 32;

inline Range channels_of(Range units, Dim channels) {
  return {units.begin * kChannelUnit, minimum(units.end * kChannelUnit, channels)};
}

// Gives the input with each channel repeated for each of its outputs.
template <typename T>
Status repeat_channels(Context& c, const Tensor& input, const ConvSize& size, const T*& repeated) {
  const Dim times = size.output_channels / size.groups();
  const T* x = repeated = input.as<T>();
  if (times == 1) return Status::ok;
  T* copy = nullptr;
  const Dim count = input.count();
  FORGE_TRY(c.temporary(dim_product(count, times), copy));
  for (Dim k = 0; k < times; ++k) {
    for (Dim i = 0; i < count; ++i) copy[i * times + k] = x[i];
  }
  repeated = copy;
  return Status::ok;
}

// Calls work(i, some of the `inner`, worker) for each i below `outer`, on several threads.
template <typename Work>
void share_nested(Context& c, Dim outer, Dim inner, Dim cost, const Work& work) {
  c.parallel_for(outer * inner, cost, [&](Dim begin, Dim end, int worker) {
    for (Dim i = begin / inner; i * inner < end; ++i) {
      work(i, Range{maximum<Dim>(begin - i * inner, 0), minimum(end - i * inner, inner)}, worker);
    }
  });
}

// A matrix for each thread, with a row for each of some output pixels: the channels of one group
// at some of its kernel positions.
template <typename T>
class PatchRows {
 public:
  explicit PatchRows(const ConvSize& size) : size_(size) {}

  Status allocate(Context& c) {
    // Enough rows to repay copying the other operand, and few enough for the second-level cache.
    constexpr Dim kElements = 48 * 1024;
    constexpr Dim kMinRows = 8 * kMaxTileRows;
    constexpr Dim kMaxRows = 64 * kMaxTileRows;
    length_ = dim_product(size_.window.kernel_size(), size_.group_channels);
    const Dim fitting = kElements / length_ / kMaxTileRows * kMaxTileRows;
    rows_ = minimum(minimum(maximum(fitting, kMinRows), kMaxRows), size_.window.output_pixels());
    return c.temporary(dim_product(dim_product(rows_, length_), c.threads()), data_);
  }

  // Of a row with all kernel positions.
  Dim length() const { return length_; }
  T* of(int worker) const { return data_ + worker * rows_ * length_; }

  // Calls visit(block) for blocks of the pixels that fit.
  template <typename Visit>
  void for_each_block(Range pixels, const Visit& visit) const {
    for (Dim first = pixels.begin; first < pixels.end; first += rows_) {
      visit(Range{first, minimum(first + rows_, pixels.end)});
    }
  }

  Strided<T> gather(const T* input, Dim group, Range pixels, Range positions, int worker) const {
    const Dim channels = size_.window.channels;
    if (is_pointwise(size_)) return {input + pixels.begin * channels, channels, 1};
    const Dim width = size_.group_channels;
    const Dim length = (positions.end - positions.begin) * width;
    T* row = of(worker);
    std::fill_n(row, (pixels.end - pixels.begin) * length, T{0});
    for (Dim pixel = pixels.begin; pixel < pixels.end; ++pixel, row += length) {
      for_each_kernel_position(size_.window, pixel, [&](Dim position, Dim source) {
        if (position < positions.begin || position >= positions.end) return;
        std::copy_n(input + source * channels + group * width, width,
                    row + (position - positions.begin) * width);
      });
    }
    return {of(worker), length, 1};
  }

  // The reverse, which adds whole rows to where they came from.
  void scatter(T* input, Dim group, Range pixels, int worker) const {
    const Dim width = size_.group_channels;
    const T* row = of(worker);
    for (Dim pixel = pixels.begin; pixel < pixels.end; ++pixel, row += length_) {
      for_each_kernel_position(size_.window, pixel, [&](Dim position, Dim source) {
        const T* from = row + position * width;
        T* to = input + source * size_.window.channels + group * width;
        for (Dim i = 0; i < width; ++i) to[i] += from[i];
      });
    }
  }

 private:
  const ConvSize& size_;
  Dim length_ = 0;
  Dim rows_ = 0;
  T* data_ = nullptr;
};

}  // namespace forge::rt
