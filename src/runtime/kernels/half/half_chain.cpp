// A RowChain of float16 convolutions.
#include "runtime/kernel.h"
#include "runtime/kernels/conv/packed_conv.h"
#include "runtime/kernels/conv/row_chain.h"
#include "runtime/kernels/half/half_depthwise.h"
#include "runtime/kernels/matmul/packing.h"

namespace forge::rt {
namespace {

struct HalfLink : ChainLink {
  using Element = f16;
  // They share the second-level cache with the weights.
  static constexpr Dim kCachedElements = 128 * 1024;

  HalfLayer layer;  // whose output has no data, but for the last link
  OverflowWatch* watch;

  Dim scratch_bytes() const {
    return is_depthwise ? half_depthwise_bytes(size.window) : half_patch_bytes(size);
  }

  void compute(const ImageRows<f16>& input, Dim image, Range rows, f16* to, char* scratch) const {
    HalfOutput band = layer.output;
    if (to == nullptr) band = halves_from(band, first_pixel(image, rows.begin));
    if (to != nullptr) band.data = to;
    const Range pixels{rows.begin * width(), rows.end * width()};
    const Range columns{0, size.output_channels};
    watch->run([&] {
      if (is_depthwise) {
        convolve_half_rows(layer, size.window, input, rows, band, scratch);
      } else if (is_pointwise(size)) {
        multiply_halves(layer, input.at(rows.begin), size.group_channels, pixels.end - pixels.begin,
                        columns, band);
      } else {
        convolve_halves(layer, size, input.data, pixels, columns, band, scratch);
      }
    });
  }
};

const Tensor* half_chain_residual(const Context& c) {
  return c.input_count() % 2 == 0 ? &c.input(c.input_count() - 1) : nullptr;
}

Status resolve_half_chain(Context& c, RowChain<HalfLink>& chain) {
  const auto params = c.params<ChainParams>();
  const int length = chain.length = params.length;
  if (length < 1 || length > kMaxChainLength || (c.input_count() - 1) / 2 != length) {
    return c.malformed();
  }
  Shape shape = c.input(0).shape;
  for (int i = 0; i < length; ++i) {
    const ConvParams& conv = params.links[i];
    HalfLink& link = chain.links[i];
    ConvSize& size = link.size;
    FORGE_TRY(resolve_packed(c, conv, shape, size));
    FORGE_TRY(require_packed(c, dim_product(size.window.kernel_size(), size.group_channels),
                             size.output_channels, 1 + 2 * i));
    link.is_depthwise = conv.depthwise != 0;
    shape = size.window.output_shape(size.output_channels);
    if (!shape.is_known()) continue;
    const bool fits = link.is_depthwise ? is_half_depthwise(size)
                                        : size.groups() == 1 && (i == 0 || is_pointwise(size));
    if (!fits || size.window.rank != 2) return c.malformed();
    link.layer = half_layer(c, 1 + 2 * i, size.output_channels, conv.clamp, conv.activation);
  }
  const bool ends_well = half_chain_residual(c) == nullptr || !chain.last().is_depthwise;
  return ends_well ? Status::ok : c.malformed();
}

Status half_conv_chain(Context& c) {
  RowChain<HalfLink> chain;
  FORGE_TRY(resolve_half_chain(c, chain));
  OverflowWatch watch(c.cpu());
  for (int i = 0; i < chain.length; ++i) chain.links[i].watch = &watch;
  HalfOutput& output = chain.last().layer.output;
  output.data = c.output(0).as<f16>();
  if (const Tensor* residual = half_chain_residual(c)) output.addend = residual->as<f16>();
  FORGE_TRY(chain.run_pinned(c));
  return watch.status(c);
}

}  // namespace

Status half_conv_chain_shape(Context& c) {
  RowChain<HalfLink> chain;
  FORGE_TRY(resolve_half_chain(c, chain));
  return chain.set_shape(c, half_chain_residual(c), true);
}

FORGE_KERNEL(HalfConvChain, (f16), half_step<half_conv_chain>, kUsesLibm)

}  // namespace forge::rt
