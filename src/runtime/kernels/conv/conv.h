#pragma once

#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/window.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::rt {

// A convolution's sizes. Its filter is a matrix of [taps * depth, columns], in which each group
// has its own columns.
struct ConvSize {
  Window window;
  Dim depth = 0;  // input channels in a group
  Dim columns = 0;

  Dim groups() const { return window.channels / depth; }
};

// For a filter in TensorFlow's layout, input 1.
Status resolve_conv(Context& c, const ConvParams& params, const Shape& input, ConvSize& size);

Status require_channels(Context& c, Dim given, Dim taken);

// Checks that the channels and columns fall into whole groups.
Status check_groups(Context& c, const ConvSize& size);

// The reference loops, from input 0 to output 0. weight(row, column) reads the filter's matrix.
template <typename T, typename Weights>
void convolve_plainly(Context& c, const ConvSize& size, const Weights& weight) {
  const Window& window = size.window;
  const T* x = c.input(0).as<T>();
  T* y = c.output(0).as<T>();
  const Dim group_columns = size.columns / size.groups();
  const Dim cost = dim_product(window.taps() * size.depth, size.columns);
  c.parallel_for(window.output_pixels(), cost, [&](Dim begin, Dim end, int) {
    for (Dim pixel = begin; pixel < end; ++pixel) {
      T* sums = y + pixel * size.columns;
      for (Dim n = 0; n < size.columns; ++n) sums[n] = 0;
      for_each_tap(window, pixel, [&](Dim tap, Dim source) {
        const T* from = x + source * window.channels;
        for (Dim first = 0; first < size.columns; first += group_columns) {
          for (Dim k = tap * size.depth; k < (tap + 1) * size.depth; ++k) {
            const T value = *from++;
            for (Dim n = first; n < first + group_columns; ++n) {
              sums[n] = add(sums[n], multiply(value, weight(k, n)));
            }
          }
        }
      });
    }
  });
}

}  // namespace forge::rt
