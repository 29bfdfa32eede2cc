#include "graph/layers.h"

#include "graph/einsum_equation.h"
#include "graph/permutation.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge {
namespace {

rt::ConvParams conv_params(const ConvSpec& spec) {
  rt::ConvParams params{};
  params.window = spec.window;
  params.depthwise = spec.is_depthwise ? 1 : 0;
  return params;
}

// Emits an op on a channels-last form of input 0, and gives its result in the first layout.
ValueId emit_in_layout(GraphBuilder& out, Op op, std::vector<ValueId> inputs, const Params& params,
                       Layout layout, int spatial_rank) {
  inputs[0] = to_channels_last(out, inputs[0], layout, spatial_rank);
  return from_channels_last(out, out.emit(op, std::move(inputs), params), layout, spatial_rank);
}

}  // namespace

ValueId to_channels_last(GraphBuilder& out, ValueId x, Layout from, int spatial_rank) {
  if (from == Layout::channels_last) return x;
  return out.transpose(x, inverse(channels_to_front(spatial_rank + 2)));
}

ValueId from_channels_last(GraphBuilder& out, ValueId x, Layout to, int spatial_rank) {
  if (to == Layout::channels_last) return x;
  return out.transpose(x, channels_to_front(spatial_rank + 2));
}

ValueId emit_conv(GraphBuilder& out, ValueId x, ValueId filter, const ConvSpec& spec) {
  return emit_in_layout(out, Op::Conv, {x, filter}, conv_params(spec), spec.layout,
                        spec.window.rank);
}

ValueId emit_conv_transpose(GraphBuilder& out, ValueId x, ValueId filter, ValueId sizes,
                            const ConvSpec& spec) {
  rt::ConvParams params = conv_params(spec);
  params.sizes_have_channels_first = spec.layout == Layout::channels_first ? 1 : 0;
  return emit_in_layout(out, Op::ConvTranspose, {x, filter, sizes}, params, spec.layout,
                        spec.window.rank);
}

ValueId emit_pool(GraphBuilder& out, Op op, ValueId x, const rt::PoolParams& params,
                  Layout layout) {
  return emit_in_layout(out, op, {x}, params, layout, params.window.rank);
}

ValueId emit_matmul(GraphBuilder& out, ValueId a, ValueId b, const MatMulSpec& spec) {
  rt::MatMulParams params{};
  params.transpose_a = spec.transposes_a ? 1 : 0;
  params.transpose_b = spec.transposes_b ? 1 : 0;
  params.batched = spec.is_batched ? 1 : 0;
  return out.emit(Op::MatMul, {a, b}, params);
}

ValueId emit_einsum(GraphBuilder& out, std::string_view equation, std::vector<ValueId> inputs) {
  const rt::EinsumParams params = parse_einsum_equation(equation, inputs.size());
  return out.emit(Op::Einsum, std::move(inputs), params);
}

ValueId emit_bias_add(GraphBuilder& out, ValueId x, ValueId bias, Layout layout) {
  return out.emit(layout == Layout::channels_first ? Op::BiasAddChannelsFirst : Op::Add, {x, bias});
}

ValueId emit_batch_norm(GraphBuilder& out, ValueId x, const BatchNorm& norm) {
  const ValueId epsilon = out.scalar(out.dtype(norm.variance), norm.epsilon);
  ValueId factor = out.emit(Op::Rsqrt, {out.emit(Op::Add, {norm.variance, epsilon})});
  if (norm.scale) factor = out.emit(Op::Mul, {factor, *norm.scale});
  // Subtracting first keeps the digits of an input that lies close to its mean.
  const ValueId centered = out.emit(Op::Sub, {x, norm.mean});
  return out.emit(Op::Add, {out.emit(Op::Mul, {centered, factor}), norm.offset});
}

}  // namespace forge
