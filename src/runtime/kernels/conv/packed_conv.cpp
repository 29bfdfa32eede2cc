// A convolution as one GEMM, with a filter that PackPanels has laid out.
#include "runtime/kernels/conv/packed_conv.h"

#include "runtime/kernel.h"
#include "runtime/kernels/matmul/activator.h"
#include "runtime/kernels/matmul/blocking.h"
#include "runtime/kernels/matmul/packing.h"

namespace forge::rt {

Status resolve_packed(Context& c, const ConvParams& params, const Shape& input, ConvSize& size) {
  size.group_channels = params.packed.k;
  size.output_channels = params.packed.n;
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
  FORGE_TRY(require_packed(c, dim_product(size.window.kernel_size(), size.group_channels),
                           size.output_channels));
  return set_shape_with_epilogue(c, 2, size.window.output_shape(size.output_channels));
}

IndirectionBuffer conv_indirection(const ConvSize& size) {
  // A shorter run than this costs more to start than to multiply.
  constexpr Dim kMaxWholeRowChannels = 32;
  const Window& window = size.window;
  const bool rows_are_contiguous =
      size.group_channels == window.channels && window.axes[2].dilation == 1;
  return {window, size.group_channels,
          rows_are_contiguous && size.group_channels <= kMaxWholeRowChannels};
}

void convolve_directly(Context& c, const ConvSize& size) {
  if (c.uses_reference()) return reference_packed_conv(c, size);

  const auto params = c.params<ConvParams>();
  const FunctionActivator activator(c.cpu(), params.activation);
  const float* x = c.input(0).as<f32>();
  IndirectionBuffer indirection = conv_indirection(size);
  indirection.use_scratch(c.scratch<char>());
  const Gemm gemm{is_pointwise(size) ? nullptr : &indirection,
                  x,
                  indirection.positions(),
                  indirection.kc(),
                  c.input(1).as<f32>(),
                  output_with_epilogue(c, 2, params.clamp, activator.or_null())};
  const Dim width = size.output_channels / size.groups();
  for (Dim group = 0; group < size.groups(); ++group) {
    indirection.read_from(x + group * size.group_channels);
    parallel_gemm(c, gemm, size.window.output_pixels(), {group * width, (group + 1) * width});
  }
}

void reference_packed_conv(Context& c, const ConvSize& size) {
  const PackedWeights weights{c.input(1).as<f32>(),
                              size.window.kernel_size() * size.group_channels};
  reference_conv<f32>(c, size, weights);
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
  c.reserve_scratch(conv_indirection(size).scratch_bytes(c.threads()));
  return Status::ok;
}

FORGE_KERNEL(PackedConv, (f32), conv, overwrites(3))

}  // namespace forge::rt
