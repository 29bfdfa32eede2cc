// A PackedConv with few output channels, such as the last layer of a network that makes an image.
#include "runtime/kernel.h"
#include "runtime/kernels/conv/packed_conv.h"
#include "runtime/kernels/matmul/activator.h"
#include "runtime/kernels/matmul/packing.h"
#include "runtime/microkernels/narrow.h"

namespace forge::rt {
namespace {

Status narrow(Context& c) {
  // Fewer do not repay laying out the weights.
  constexpr Dim kMinPixels = 12;
  ConvSize size;
  FORGE_TRY(resolve_packed(c, size));
  const Dim pixels = size.window.output_pixels();
  if (c.uses_reference() || size.groups() != 1 || pixels < kMinPixels) {
    convolve_directly(c, size);
    return Status::ok;
  }

  IndirectionBuffer indirection = conv_indirection(size);
  indirection.use_scratch(c.scratch<char>());
  indirection.read_from(c.input(0).as<f32>());
  const PackedWeights packed{c.input(1).as<f32>(), size.window.kernel_size() * size.group_channels};
  auto* weights =
      reinterpret_cast<float*>(c.scratch<char>() + indirection.scratch_bytes(c.threads()));
  for (Dim column = 0; column < size.output_channels; ++column) {
    for (Dim k = 0; k < packed.k_size; ++k) weights[column * packed.k_size + k] = packed(k, column);
  }

  const auto params = c.params<ConvParams>();
  const FunctionActivator activator(c.cpu(), params.activation);
  const DotProducts conv{&indirection, indirection.positions(), indirection.kc(), weights,
                         output_with_epilogue(c, 2, params.clamp, activator.or_null())};
  c.parallel_for(pixels, 4 * packed.k_size * size.output_channels,
                 [&](Dim begin, Dim end, int worker) {
                   microkernel::narrow_pixels(c.cpu())(conv, {begin, end}, worker);
                   activate(conv.output, {begin, end}, {0, size.output_channels});
                 });
  return Status::ok;
}

}  // namespace

// The scratch holds the indirection buffer, and then the weights, column by column.
Status narrow_conv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(set_packed_shape(c, size));
  const Dim weights = dim_product(dim_product(size.window.kernel_size(), size.group_channels),
                                  size.output_channels);
  c.reserve_scratch(dim_sum(conv_indirection(size).scratch_bytes(c.threads()),
                            dim_product(weights, sizeof(float))));
  return Status::ok;
}

FORGE_KERNEL(NarrowConv, (f32), narrow)

}  // namespace forge::rt
