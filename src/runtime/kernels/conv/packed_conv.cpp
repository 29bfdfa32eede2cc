// A convolution as one matrix product, with a filter that PackPanels has laid out.
#include "runtime/kernels/conv/packed_conv.h"

#include "runtime/kernel.h"
#include "runtime/kernels/matmul/activator.h"
#include "runtime/kernels/matmul/blocking.h"
#include "runtime/kernels/matmul/packing.h"

namespace forge::rt {

Status resolve_packed(Context& c, const ConvParams& params, const Shape& input, ConvSize& size) {
  size.depth = params.packed.k;
  size.columns = params.packed.n;
  FORGE_TRY(resolve_window(c, params.window, input, nullptr, size.window));
  if (params.packed.channels != 0) {
    FORGE_TRY(require_channels(c, size.window.channels, params.packed.channels));
  }
  return check_groups(c, size);
}

Status resolve_packed(Context& c, ConvSize& size) {
  return resolve_packed(c, c.params<ConvParams>(), c.input(0).shape, size);
}

Status set_packed_shape(Context& c, ConvSize& size) {
  FORGE_TRY(resolve_packed(c, size));
  FORGE_TRY(require_packed(c, dim_product(size.window.taps(), size.depth), size.columns));
  return set_product_shape(c, 2, size.window.output_shape(size.columns));
}

bool is_pointwise(const ConvSize& size) {
  for (const Window::Axis& axis : size.window.axes) {
    if (axis.size != 1 || axis.stride != 1 || axis.output != axis.input) return false;
  }
  return size.groups() == 1;
}

Taps conv_taps(const ConvSize& size) {
  // A shorter run than this costs more to start than to multiply.
  constexpr Dim kFewChannels = 32;
  const Window& window = size.window;
  const bool rows_are_contiguous = size.depth == window.channels && window.axes[2].dilation == 1;
  return {window, size.depth, rows_are_contiguous && size.depth <= kFewChannels};
}

void convolve_directly(Context& c, const ConvSize& size) {
  if (kInDriver && c.isa() == Isa::plain) return convolve_packed_plainly(c, size);

  const auto params = c.params<ConvParams>();
  const FunctionActivator activator(c.isa(), params.activation);
  const float* x = c.input(0).as<f32>();
  Taps taps = conv_taps(size);
  taps.use_scratch(c.scratch<char>());
  const Gemm gemm{is_pointwise(size) ? nullptr : &taps,
                  x,
                  taps.segments(),
                  taps.run(),
                  c.input(1).as<f32>(),
                  tuned_output(c, 2, params.clamp, activator.or_null())};
  const Dim width = size.columns / size.groups();
  for (Dim group = 0; group < size.groups(); ++group) {
    taps.read_from(x + group * size.depth);
    multiply_in_parallel(c, gemm, size.window.output_pixels(),
                         {group * width, (group + 1) * width});
  }
}

void convolve_packed_plainly(Context& c, const ConvSize& size) {
  const PackedWeights weights{c.input(1).as<f32>(), size.window.taps() * size.depth};
  convolve_plainly<f32>(c, size, weights);
  apply_epilogue<f32>(c, 2, c.params<ConvParams>());
}

namespace {

Status conv(Context& c) {
  ConvSize size;
  FORGE_TRY(resolve_packed(c, size));
  convolve_directly(c, size);
  return Status::ok;
}

}  // namespace

Status packed_conv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(set_packed_shape(c, size));
  c.reserve_scratch(conv_taps(size).scratch_bytes(c.threads()));
  return Status::ok;
}

FORGE_KERNEL(PackedConv, (f32), conv, overwrites(3))

}  // namespace forge::rt
