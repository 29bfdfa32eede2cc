// A PackedConv of one group whose weights are compact.
#include "runtime/kernel.h"
#include "runtime/kernels/conv/packed_conv.h"
#include "runtime/kernels/matmul/activator.h"
#include "runtime/kernels/matmul/compact_gemm.h"
#include "runtime/kernels/matmul/dense_gemm.h"

namespace forge::rt {
namespace {

Dim filter_rows(const ConvSize& size) {
  return dim_product(size.window.kernel_size(), size.group_channels);
}

// The scratch memory holds the workers' strips, and then the indirection buffer.
Dim strip_bytes(const Context& c, const ConvSize& size) {
  if (is_pointwise(size) && size.window.output_pixels() <= kMaxGemvRows) return 0;
  return dim_product(compact_gemm_floats(filter_rows(size)), c.threads() * sizeof(float));
}

Status reference_compact_conv(Context& c, const ConvSize& size, const CompactMatrix& weights) {
  const Shape shape = packed_shape(weights.k_size, size.output_channels);
  float* panels = nullptr;
  FORGE_TRY(c.temporary(shape.count(), panels));
  widen_panels(c.cpu(), weights, {0, shape[0]}, panels);
  reference_conv<f32>(c, size, PackedWeights{panels, weights.k_size});
  apply_epilogue<f32>(c, 2, c.params<ConvParams>());
  return Status::ok;
}

Status compact_conv(Context& c) {
  ConvSize size;
  FORGE_TRY(resolve_packed(c, size));
  CompactMatrix weights{};
  FORGE_TRY(read_compact_panels(c, c.input(1), filter_rows(size), size.output_channels, weights));
  if (c.uses_reference()) return reference_compact_conv(c, size, weights);

  const auto params = c.params<ConvParams>();
  const FunctionActivator activator(c.cpu(), params.activation);
  Gemm gemm = dense_gemm(c.input(0).as<f32>(), weights.k_size, nullptr, nullptr, 0);
  gemm.output = output_with_epilogue(c, 2, params.clamp, activator.or_null());
  IndirectionBuffer indirection = conv_indirection(size);
  if (!is_pointwise(size)) {
    indirection.use_scratch(c.scratch<char>() + strip_bytes(c, size));
    indirection.read_from(gemm.matrix);
    gemm.indirection = &indirection;
    gemm.positions = indirection.positions();
    gemm.kc = indirection.kc();
  }
  parallel_compact_gemm(c, gemm, weights, size.window.output_pixels(), {0, size.output_channels},
                        c.scratch<float>());
  return Status::ok;
}

}  // namespace

Status compact_conv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(resolve_packed(c, size));
  FORGE_TRY(require_channels(c, size.window.channels, size.group_channels));
  FORGE_TRY(require_packed_bias(c, size.output_channels));
  c.reserve_scratch(
      dim_sum(strip_bytes(c, size), conv_indirection(size).scratch_bytes(c.threads())));
  return set_shape_with_epilogue(c, 2, size.window.output_shape(size.output_channels));
}

FORGE_KERNEL(CompactConv, (f32), compact_conv, overwrites(3))

}  // namespace forge::rt
