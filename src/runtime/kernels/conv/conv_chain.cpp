// A RowChain of float32 convolutions. Its depthwise links slide.
#include "runtime/kernel.h"
#include "runtime/kernels/conv/packed_conv.h"
#include "runtime/kernels/conv/row_chain.h"
#include "runtime/kernels/conv/sliding_window.h"
#include "runtime/kernels/matmul/activator.h"
#include "runtime/kernels/matmul/blocking.h"
#include "runtime/kernels/matmul/packing.h"

namespace forge::rt {
namespace {

struct FloatLink : ChainLink {
  using Element = float;
  // They share the second-level cache with the weights.
  static constexpr Dim kCachedElements = 80 * 1024;

  CpuFeatures cpu;
  const float* panels;
  FunctionActivator activator;
  Output output;  // with no data, but for the last link

  Dim scratch_bytes() const {
    return is_depthwise || is_pointwise(size) ? 0 : conv_indirection(size).scratch_bytes(1);
  }

  void compute(const ImageRows<float>& input, Dim image, Range rows, float* to,
               char* scratch) const {
    Output band = to == nullptr ? output_from(output, first_pixel(image, rows.begin)) : output;
    if (to != nullptr) band.data = to;
    const Range columns{0, size.output_channels};
    if (is_depthwise) return slide_rows(cpu, size.window, input, panels, band, rows, columns);

    const Range pixels{0, (rows.end - rows.begin) * width()};
    if (is_pointwise(size)) {
      const Gemm gemm{nullptr, input.at(rows.begin), 1, size.group_channels, panels, band};
      return blocked_gemm(cpu, gemm, pixels, columns, 0);
    }
    IndirectionBuffer indirection = conv_indirection(size);
    indirection.use_scratch(scratch);
    const float* batch = input.data - image * down().input * input.row_elements;
    indirection.read_from(batch, first_pixel(image, rows.begin));
    const Gemm gemm{&indirection, nullptr, indirection.positions(), indirection.kc(), panels, band};
    blocked_gemm(cpu, gemm, pixels, columns, 0);
  }
};

Status resolve_chain(Context& c, RowChain<FloatLink>& chain) {
  const auto params = c.params<ChainParams>();
  const int length = chain.length = params.length;
  if (length < 1 || length > kMaxChainLength || (c.input_count() - 1) / 2 != length) {
    return c.malformed();
  }
  Shape shape = c.input(0).shape;
  for (int i = 0; i < length; ++i) {
    const ConvParams& conv = params.links[i];
    FloatLink& link = chain.links[i];
    ConvSize& size = link.size;
    FORGE_TRY(resolve_packed(c, conv, shape, size));
    FORGE_TRY(require_packed(c, dim_product(size.window.kernel_size(), size.group_channels),
                             size.output_channels, 1 + 2 * i));
    link.is_depthwise = conv.depthwise != 0;
    shape = size.window.output_shape(size.output_channels);
    if (!shape.is_known()) continue;
    const bool fits = link.is_depthwise
                          ? slides(size.window) && size.window.channels == size.output_channels
                          : size.groups() == 1 && (i == 0 || is_pointwise(size));
    if (!fits || size.window.rank != 2) return c.malformed();
    link.cpu = c.cpu();
    link.panels = c.input(1 + 2 * i).as<f32>();
    link.activator = {c.cpu(), conv.activation};
    link.output = clamped_output(nullptr, size.output_channels, conv.clamp);
    link.output.bias = c.input(2 + 2 * i).as<f32>();
    link.output.activator = link.activator.or_null();
  }
  return Status::ok;
}

const Tensor* chain_residual(const Context& c) {
  return c.input_count() % 2 == 0 ? &c.input(c.input_count() - 1) : nullptr;
}

// The reference is the same convolutions as separate steps.
Status conv_chain(Context& c) {
  RowChain<FloatLink> chain;
  FORGE_TRY(resolve_chain(c, chain));
  Output& output = chain.last().output;
  output.data = c.output(0).as<f32>();
  if (const Tensor* residual = chain_residual(c)) output.addend = residual->as<f32>();
  return chain.run_pinned(c);
}

}  // namespace

Status conv_chain_shape(Context& c) {
  RowChain<FloatLink> chain;
  FORGE_TRY(resolve_chain(c, chain));
  return chain.set_shape(c, chain_residual(c), true);
}

// Having no reference loops, it must not be folded.
FORGE_KERNEL(ConvChain, (f32), conv_chain, kUsesLibm)

}  // namespace forge::rt
