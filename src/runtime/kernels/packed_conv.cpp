// Convolutions on the tuned path, with filters that PackPanels has laid out.
#include "runtime/kernel.h"
#include "runtime/kernels/blocking.h"
#include "runtime/kernels/conv.h"
#include "runtime/kernels/epilogue.h"
#include "runtime/kernels/packing.h"
#include "runtime/kernels/taps.h"
#include "runtime/tuned/depthwise.h"

namespace forge::rt {
namespace {

Status resolve_packed(Context& c, ConvSize& size) {
  const auto params = c.params<ConvParams>();
  size.depth = params.packed.depth;
  size.columns = params.packed.columns;
  FORGE_TRY(resolve_window(c, params.window, c.input(0).shape, nullptr, size.window));
  if (params.packed.channels != 0) {
    FORGE_TRY(require_channels(c, size.window.channels, params.packed.channels));
  }
  return check_groups(c, size);
}

Status packed_conv_shape(Context& c, ConvSize& size) {
  FORGE_TRY(resolve_packed(c, size));
  FORGE_TRY(require_packed(c, dim_product(size.window.taps(), size.depth), size.columns));
  return set_product_shape(c, 2, size.window.output_shape(size.columns));
}

Status reference(Context& c, const ConvSize& size) {
  const PackedWeights weights{c.input(1).as<f32>(), size.window.taps() * size.depth};
  convolve_plainly<f32>(c, size, weights);
  apply_epilogue<f32>(c, 2, c.params<ConvParams>().clamp);
  return Status::ok;
}

Taps conv_taps(const ConvSize& size) {
  // A shorter run than this costs more to start than to multiply.
  constexpr Dim kFewChannels = 32;
  const Window& window = size.window;
  const bool rows_are_contiguous = size.depth == window.channels && window.axes[2].dilation == 1;
  return {window, size.depth, rows_are_contiguous && size.depth <= kFewChannels};
}

// True when the input is the matrix to multiply, just as it lies.
bool is_pointwise(const ConvSize& size) {
  for (const Window::Axis& axis : size.window.axes) {
    if (axis.size != 1 || axis.stride != 1 || axis.output != axis.input) return false;
  }
  return size.groups() == 1;
}

Status conv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(packed_conv_shape(c, size));
  c.reserve_scratch(conv_taps(size).scratch_bytes(c.threads()));
  return Status::ok;
}

Status conv(Context& c) {
  ConvSize size;
  FORGE_TRY(resolve_packed(c, size));
  if (kInDriver && c.isa() == Isa::plain) return reference(c, size);

  const float* x = c.input(0).as<f32>();
  Taps taps = conv_taps(size);
  taps.use_scratch(c.scratch<char>());
  const Gemm gemm{is_pointwise(size) ? nullptr : &taps,
                  x,
                  taps.segments(),
                  taps.run(),
                  c.input(1).as<f32>(),
                  tuned_output(c, 2, c.params<ConvParams>().clamp)};
  const Dim width = size.columns / size.groups();
  for (Dim group = 0; group < size.groups(); ++group) {
    taps.read_from(x + group * size.depth);
    multiply_in_parallel(c, gemm, size.window.output_pixels(),
                         {group * width, (group + 1) * width});
  }
  return Status::ok;
}

// The input as the depthwise tile reads it: with each channel once for each output that it feeds.
Window widened(const ConvSize& size) {
  Window window = size.window;
  window.channels = size.columns;
  return window;
}

// The scratch holds the taps' memory, and then the widened input if it differs from the input.
Status depthwise_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(packed_conv_shape(c, size));
  if (size.depth != 1) return c.fail("the filter is not depthwise");
  const Shape& input = c.input(0).shape;
  const Dim pixels = input.back() == size.columns ? 0 : input.count(0, input.rank - 1);
  const Dim copy_bytes = dim_product(dim_product(pixels, size.columns), sizeof(float));
  const Dim taps_bytes = Taps(size.window, size.columns, false).scratch_bytes(c.threads());
  c.reserve_scratch(dim_sum(taps_bytes, copy_bytes));
  return Status::ok;
}

const float* repeat_channels(const Tensor& x, Dim times, float* copy) {
  const float* from = x.as<f32>();
  float* to = copy;
  for (Dim left = x.count(); left > 0; --left, ++from) {
    for (Dim i = 0; i < times; ++i) *to++ = *from;
  }
  return copy;
}

Status depthwise(Context& c) {
  ConvSize size;
  FORGE_TRY(resolve_packed(c, size));
  if (kInDriver && c.isa() == Isa::plain) return reference(c, size);

  const Window window = widened(size);
  Taps taps(window, size.columns, false);
  taps.use_scratch(c.scratch<char>());
  const Dim multiplier = size.columns / size.window.channels;
  auto* copy = reinterpret_cast<float*>(c.scratch<char>() + taps.scratch_bytes(c.threads()));
  taps.read_from(multiplier == 1 ? c.input(0).as<f32>()
                                 : repeat_channels(c.input(0), multiplier, copy));

  const Depthwise conv{&taps, window.taps(), c.input(1).as<f32>(),
                       tuned_output(c, 2, c.params<ConvParams>().clamp)};
  const auto run = tuned_depthwise_pixels(c.isa());
  c.parallel_for(window.output_pixels(), 4 * conv.taps * size.columns,
                 [&](Dim begin, Dim end, int worker) { run(conv, begin, end, worker); });
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(PackedConv, (f32), conv_shape, conv, kFreeDims)
FORGE_KERNEL(PackedDepthwiseConv, (f32), depthwise_shape, depthwise, kFreeDims)

}  // namespace forge::rt
