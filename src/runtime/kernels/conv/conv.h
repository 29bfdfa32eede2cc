#pragma once

#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/window.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::rt {

// A convolution's sizes. As a GEMM, K is kernel positions * group_channels, and N is
// output_channels, of which each group has its own.
struct ConvSize {
  Window window;
  Dim group_channels = 0;  // of the input
  Dim output_channels = 0;

  Dim groups() const { return window.channels / group_channels; }
};

// Whether its input is the GEMM's left matrix as it lies.
inline bool is_pointwise(const ConvSize& size) {
  for (const Window::Axis& axis : size.window.axes) {
    if (axis.size != 1 || axis.stride != 1 || axis.output != axis.input) return false;
  }
  return size.groups() == 1;
}

// For a filter in TensorFlow's layout, input 1.
Status resolve_conv(Context& c, const ConvParams& params, const Shape& input, ConvSize& size);

Status require_channels(Context& c, Dim given, Dim taken);

// Checks that the input and output channels fall into whole groups.
Status check_groups(Context& c, const ConvSize& size);

// The reference loops, from input 0 to output 0. weight(row, column) reads the filter's matrix.
template <typename T, typename Weights>
void reference_conv(Context& c, const ConvSize& size, const Weights& weight) {
  const Window& window = size.window;
  const T* x = c.input(0).as<T>();
  T* y = c.output(0).as<T>();
  const Dim group_columns = size.output_channels / size.groups();
  const Dim cost = dim_product(window.kernel_size() * size.group_channels, size.output_channels);
  c.parallel_for(window.output_pixels(), cost, [&](Dim begin, Dim end, int) {
    for (Dim pixel = begin; pixel < end; ++pixel) {
      T* sums = y + pixel * size.output_channels;
      for (Dim n = 0; n < size.output_channels; ++n) sums[n] = 0;
      for_each_kernel_position(window, pixel, [&](Dim position, Dim source) {
        const T* from = x + source * window.channels;
        for (Dim first = 0; first < size.output_channels; first += group_columns) {
          for (Dim k = position * size.group_channels; k < (position + 1) * size.group_channels;
               ++k) {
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
