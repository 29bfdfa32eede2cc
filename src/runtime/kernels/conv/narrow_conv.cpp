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
  if ((kInDriver && c.isa() == Isa::plain) || size.groups() != 1 || pixels < kMinPixels) {
    convolve_directly(c, size);
    return Status::ok;
  }

  Taps taps = conv_taps(size);
  taps.use_scratch(c.scratch<char>());
  taps.read_from(c.input(0).as<f32>());
  const PackedWeights packed{c.input(1).as<f32>(), size.window.taps() * size.depth};
  auto* weights = reinterpret_cast<float*>(c.scratch<char>() + taps.scratch_bytes(c.threads()));
  for (Dim column = 0; column < size.columns; ++column) {
    for (Dim k = 0; k < packed.depth; ++k) weights[column * packed.depth + k] = packed(k, column);
  }

  const auto params = c.params<ConvParams>();
  const FunctionActivator activator(c.isa(), params.activation);
  const DotProducts conv{&taps, taps.segments(), taps.run(), weights,
                         tuned_output(c, 2, params.clamp, activator.or_null())};
  c.parallel_for(pixels, 4 * packed.depth * size.columns, [&](Dim begin, Dim end, int worker) {
    tuned_narrow_pixels(c.isa())(conv, {begin, end}, worker);
    activate(conv.output, {begin, end}, {0, size.columns});
  });
  return Status::ok;
}

}  // namespace

// The scratch holds the taps' memory, and then the weights, column by column.
Status narrow_conv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(set_packed_shape(c, size));
  const Dim weights = dim_product(dim_product(size.window.taps(), size.depth), size.columns);
  c.reserve_scratch(
      dim_sum(conv_taps(size).scratch_bytes(c.threads()), dim_product(weights, sizeof(float))));
  return Status::ok;
}

FORGE_KERNEL(NarrowConv, (f32), narrow)

}  // namespace forge::rt
