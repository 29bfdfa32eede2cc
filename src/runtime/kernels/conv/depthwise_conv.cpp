// A packed convolution with one input channel to a group. SlidingConv takes the usual windows.
// PackedDepthwiseConv takes any, and reads its input through an indirection buffer.
#include "runtime/kernel.h"
#include "runtime/kernels/conv/packed_conv.h"
#include "runtime/kernels/conv/sliding_window.h"
#include "runtime/kernels/matmul/activator.h"
#include "runtime/kernels/matmul/sharing.h"
#include "runtime/microkernels/depthwise.h"
#include "runtime/pieces.h"

namespace forge::rt {
namespace {

// The cost of a multiply-add here, against one in a GEMM.
constexpr Dim kMacCost = 3;

// The input as the microkernels read it: with each channel once for each output that it feeds.
Window widened(const ConvSize& size) {
  Window window = size.window;
  window.channels = size.output_channels;
  return window;
}

Dim indirection_bytes(const Context& c, const ConvSize& size) {
  return IndirectionBuffer(size.window, size.output_channels, false).scratch_bytes(c.threads());
}

const float* repeat_channels(const Tensor& x, Dim times, float* copy) {
  const float* from = x.as<f32>();
  float* to = copy;
  for (Dim left = x.count(); left > 0; --left, ++from) {
    for (Dim i = 0; i < times; ++i) *to++ = *from;
  }
  return copy;
}

void slide(Context& c, const Window& window, const float* x, const Output& output) {
  const Dim height = window.axes[1].output;
  const Dim width = window.axes[2].output;
  const Dim input_row = window.axes[2].input * window.channels;
  const auto slide_images = [&](Range rows, Range channels) {
    for (Dim row = rows.begin; row < rows.end;) {
      const Dim image = row / height;
      const Dim end = minimum(rows.end, (image + 1) * height);
      slide_rows(c.cpu(), window, {x + image * window.axes[1].input * input_row, input_row},
                 c.input(1).as<f32>(), output_from(output, row * width),
                 {row - image * height, end - image * height}, channels);
      row = end;
    }
  };
  // Threads share the work as they do that of the GEMMs around it.
  const Dim rows = window.batch * height;
  const Dim row_cost = kMacCost * window.kernel_size() * width;
  if (shares_rows(rows * width, window.channels)) {
    c.parallel_for(rows, dim_product(row_cost, window.channels), [&](Dim begin, Dim end, int) {
      slide_images({begin, end}, {0, window.channels});
    });
  } else {
    constexpr Dim kUnit = 2 * kPanel;
    c.parallel_for(
        divide_up(window.channels, kUnit), row_cost * rows * kUnit, [&](Dim begin, Dim end, int) {
          slide_images({0, rows}, {begin * kUnit, minimum(end * kUnit, window.channels)});
        });
  }
}

void convolve_indirectly(Context& c, const Window& window, const float* x, const Output& output) {
  IndirectionBuffer indirection(window, window.channels, false);
  indirection.use_scratch(c.scratch<char>());
  indirection.read_from(x);
  const Depthwise conv{&indirection, window.kernel_size(), c.input(1).as<f32>(), output};
  c.parallel_for(window.output_pixels(), kMacCost * conv.kernel_size * window.channels,
                 [&](Dim begin, Dim end, int worker) {
                   microkernel::depthwise_pixels(c.cpu())(conv, begin, end, worker);
                   activate(output, {begin, end}, {0, window.channels});
                 });
}

template <auto convolve>
Status depthwise(Context& c) {
  ConvSize size;
  FORGE_TRY(resolve_packed(c, size));
  if (c.uses_reference()) {
    reference_packed_conv(c, size);
    return Status::ok;
  }

  const auto params = c.params<ConvParams>();
  const FunctionActivator activator(c.cpu(), params.activation);
  const Output output = output_with_epilogue(c, 2, params.clamp, activator.or_null());
  const Dim multiplier = size.output_channels / size.window.channels;
  auto* copy = reinterpret_cast<float*>(c.scratch<char>() + indirection_bytes(c, size));
  const float* x =
      multiplier == 1 ? c.input(0).as<f32>() : repeat_channels(c.input(0), multiplier, copy);
  convolve(c, widened(size), x, output);
  return Status::ok;
}

}  // namespace

// The scratch holds the indirection buffer, and then the widened input if it differs from the
// input.
Status depthwise_conv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(set_packed_shape(c, size));
  if (size.group_channels != 1) return c.fail("the filter is not depthwise");
  const Shape& input = c.input(0).shape;
  const Dim pixels = input.back() == size.output_channels ? 0 : input.count(0, input.rank - 1);
  const Dim copy_bytes = dim_product(dim_product(pixels, size.output_channels), sizeof(float));
  c.reserve_scratch(dim_sum(indirection_bytes(c, size), copy_bytes));
  return Status::ok;
}

Status sliding_conv_shape(Context& c) {
  FORGE_TRY(depthwise_conv_shape(c));
  ConvSize size;
  FORGE_TRY(resolve_packed(c, size));
  return slides(widened(size)) ? Status::ok : c.malformed();
}

FORGE_KERNEL(PackedDepthwiseConv, (f32), depthwise<convolve_indirectly>)
FORGE_KERNEL(SlidingConv, (f32), depthwise<slide>)

}  // namespace forge::rt
