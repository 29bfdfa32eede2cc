#include "graph/quantized/hybrid_layers.h"

#include <fmt/format.h>

#include "runtime/params/integer_layer_params.h"

namespace forge {
namespace {

// `channel_axis` is that of the output channels in the weights, from the end.
ValueId scales_of_weights(GraphBuilder& out, ValueId weights, int channel_axis) {
  const std::optional<Quantization>& quantization = out.graph()[weights].quantization;
  if (out.dtype(weights) != DType::i8 || !quantization) {
    throw Error(Fault::model, "for a float32 input, quantized weights must have 8 bits or fewer");
  }
  if (!quantization->is_per_channel()) return out.scalar(DType::f32, quantization->scale());
  const Dim count = std::ssize(quantization->scales);
  const std::optional<Shape>& shape = out.shape(weights);
  if (shape && shape->rank >= -channel_axis &&
      !rt::may_equal((*shape)[shape->rank + channel_axis], count)) {
    throw Error(Fault::model,
                fmt::format("its weights' {} scales are not one for each output channel", count));
  }
  return out.constant(Array::of(DType::f32, {count}, quantization->scales));
}

ValueId scale_sums(GraphBuilder& out, ValueId sums, ValueId weight_scales, ValueId input_scales,
                   ScaleOrder order) {
  if (order == ScaleOrder::together) {
    return out.emit(Op::Mul, {sums, out.emit(Op::Mul, {weight_scales, input_scales})});
  }
  return out.emit(Op::Mul, {out.emit(Op::Mul, {sums, weight_scales}), input_scales});
}

ValueId emit_float_sums(GraphBuilder& out, Op op, std::vector<ValueId> inputs, Params params = {}) {
  return out.cast(out.emit_as(DType::i32, op, std::move(inputs), std::move(params)), DType::f32);
}

}  // namespace

DynamicallyQuantized emit_dynamic_quantize(GraphBuilder& out, ValueId x, int row_rank,
                                           bool is_symmetric) {
  const std::vector<ValueId> results =
      out.emit_node(Op::DynamicQuantize, out.dtype(x), {x}, {DType::i8, DType::f32, DType::i32},
                    rt::DynamicQuantizeParams{row_rank, is_symmetric ? 1 : 0});
  return {results[0], results[1], is_symmetric ? out.ints({0}) : results[2]};
}

ValueId emit_hybrid_matmul(GraphBuilder& out, const DynamicallyQuantized& x, ValueId weights) {
  const ValueId scales = scales_of_weights(out, weights, -1);
  ValueId zero_points = x.zero_points;
  const std::optional<Shape>& shape = out.shape(weights);
  if (!out.graph()[zero_points].constant && (!shape || shape->rank > 2)) {
    // The weights' batches may repeat x's rows.
    const ValueId batches =
        out.emit(Op::StridedSlice, {out.emit_as(DType::i32, Op::Shape, {weights}), out.ints({0}),
                                    out.ints({-2}), out.ints({1})});
    const ValueId sizes =
        out.emit(Op::Concat, {batches, out.ints({1, 1}), out.scalar(DType::i32, 0)});
    const ValueId zeros =
        out.emit_node(Op::Fill, DType::i32, {sizes, out.scalar(DType::i32, 0)}, {DType::i32})[0];
    zero_points = out.emit(Op::Add, {zero_points, zeros});
  }
  const ValueId sums = emit_float_sums(out, Op::MatMulInteger, {x.values, weights, zero_points});
  return scale_sums(out, sums, scales, x.scales, ScaleOrder::together);
}

ValueId emit_hybrid_conv(GraphBuilder& out, const DynamicallyQuantized& x, ValueId weights,
                         const rt::WindowParams& window, ScaleOrder order) {
  const ValueId scales = scales_of_weights(out, weights, -1);
  const ValueId sums = emit_float_sums(out, Op::ConvInteger, {x.values, weights, x.zero_points},
                                       rt::QConvParams{window, {}});
  return scale_sums(out, sums, scales, x.scales, order);
}

// A pointwise convolution gives each input pixel's patch of the output, and those are added up.
ValueId emit_hybrid_conv_transpose(GraphBuilder& out, const DynamicallyQuantized& x,
                                   ValueId weights, rt::WindowParams window, ValueId sizes) {
  const ValueId scales = scales_of_weights(out, weights, -2);
  const std::optional<Shape> shape = out.shape(weights);
  if (!shape || !shape->is_known() || shape->rank != window.rank + 2 || shape->count() == 0 ||
      shape->count() > INT32_MAX) {
    throw Error(Fault::model, "its weights must have a fixed shape that fits its window");
  }
  rt::WindowParams pointwise{window.rank, 0, {}};
  std::vector<int64_t> dims;
  for (int i = 0; i < window.rank; ++i) {
    pointwise.axes[i] = {0, 1, 1, 0, 0};
    window.axes[i].size = static_cast<int32_t>((*shape)[i]);
    dims.push_back(1);
  }
  dims.insert(dims.end(), {shape->back(), -1});
  const ValueId filter =
      out.reshape(out.transpose(out.reshape(weights, {-1, shape->back()}), {1, 0}), dims);
  const ValueId patches = emit_float_sums(out, Op::ConvInteger, {x.values, filter, x.zero_points},
                                          rt::QConvParams{pointwise, {}});
  rt::ConvParams params{};
  params.window = window;
  params.packed.k = static_cast<int32_t>((*shape)[window.rank]);
  const ValueId sums = out.emit(Op::SumPatches, {patches, sizes}, params);
  return scale_sums(out, sums, scales, x.scales, ScaleOrder::weights_first);
}

}  // namespace forge
