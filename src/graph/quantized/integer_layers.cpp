#include "graph/quantized/integer_layers.h"

#include <fmt/format.h>

#include <algorithm>

namespace forge {
namespace {

const Quantization& weights_quantization(GraphBuilder& out, const IntegerLayer& layer) {
  const std::optional<Quantization>& quantization = out.graph()[layer.weights].quantization;
  if (!quantization) throw Error(Fault::model, "its input is quantized, but its weights are not");
  if (std::ranges::count(quantization->zero_points, quantization->zero_point()) !=
      std::ssize(quantization->zero_points)) {
    throw Error(Fault::model, "its weights' channels differ in their zero points");
  }
  quantized_type(out.dtype(layer.weights), Quantization{{1}, {quantization->zero_point()}});
  return *quantization;
}

std::vector<double> real_multipliers(GraphBuilder& out, const IntegerLayer& layer) {
  const double input = quantized_type_of(out, layer.x).scale;
  std::vector<double> multipliers;
  for (const float scale : weights_quantization(out, layer).scales) {
    multipliers.push_back(input * scale / layer.output.scale);
  }
  return multipliers;
}

ValueId bias_or_zeros(GraphBuilder& out, const IntegerLayer& layer, int channel_axis) {
  if (layer.bias && out.dtype(*layer.bias) != layer.accumulator) {
    throw Error(Fault::model,
                fmt::format("its bias must be {}, not {}", rt::dtype_name(layer.accumulator),
                            rt::dtype_name(out.dtype(*layer.bias))));
  }
  if (layer.bias) {
    const std::optional<Shape>& shape = out.shape(*layer.bias);
    return shape && shape->rank == 1 ? *layer.bias : out.reshape(*layer.bias, {-1});
  }
  return emit_zero_bias(out, layer.weights, channel_axis, layer.accumulator);
}

std::vector<ValueId> layer_inputs(GraphBuilder& out, const IntegerLayer& layer, int channel_axis) {
  const std::vector<double> multipliers = real_multipliers(out, layer);
  return {layer.x, layer.weights, bias_or_zeros(out, layer, channel_axis),
          out.constant(Array::of(DType::f64, {std::ssize(multipliers)}, multipliers))};
}

rt::QGemmParams gemm_params(GraphBuilder& out, const IntegerLayer& layer) {
  return {quantized_type_of(out, layer.x).zero_point, weights_quantization(out, layer).zero_point(),
          requantization(layer.output, layer.clamp, layer.rounding)};
}

}  // namespace

ValueId emit_qconv(GraphBuilder& out, const IntegerLayer& layer, const rt::WindowParams& window) {
  const rt::QConvParams params{window, gemm_params(out, layer)};
  return with_type(out, out.emit(Op::QConv, layer_inputs(out, layer, -1), params), layer.output);
}

ValueId emit_qconv_transpose(GraphBuilder& out, const IntegerLayer& layer,
                             const rt::WindowParams& window, ValueId sizes) {
  const rt::QConvParams params{window, gemm_params(out, layer)};
  std::vector<ValueId> inputs = layer_inputs(out, layer, -2);
  inputs.push_back(sizes);
  return with_type(out, out.emit(Op::QConvTranspose, inputs, params), layer.output);
}

ValueId emit_qmatmul(GraphBuilder& out, const IntegerLayer& layer) {
  const rt::QGemmParams params = gemm_params(out, layer);
  std::vector<ValueId> inputs = layer_inputs(out, layer, -1);
  if (layer.output.dtype == DType::i16) inputs[0] = out.cast(inputs[0], DType::i16);
  return with_type(out, out.emit(Op::QMatMul, inputs, params), layer.output);
}

ValueId emit_zero_bias(GraphBuilder& out, ValueId weights, int channel_axis, DType type) {
  const ValueId sizes = out.emit_as(DType::i32, Op::Shape, {weights});
  const ValueId channels =
      out.emit(Op::StridedSlice,
               {sizes, out.ints({channel_axis}), out.ints({channel_axis - 1}), out.ints({-1})});
  return out.emit_node(Op::Fill, type, {channels, out.scalar(type, 0)}, {type})[0];
}

ValueId emit_transposed_weights(GraphBuilder& out, ValueId weights,
                                const std::vector<int64_t>& order) {
  const ValueId result = out.transpose(weights, order);
  std::optional<Quantization> quantization = out.graph()[weights].quantization;
  if (quantization && quantization->is_per_channel()) {
    quantization->axis =
        static_cast<int>(std::ranges::find(order, quantization->axis) - order.begin());
  }
  out.graph()[result].quantization = std::move(quantization);
  return result;
}

ValueId emit_stacked_weights(GraphBuilder& out, std::vector<ValueId> parts) {
  constexpr Dim kMaxRows = 1 << 20;
  Quantization stacked;
  for (const ValueId part : parts) {
    const Value& value = out.graph()[part];
    if (!value.quantization || value.quantization->axis != 0 || !value.shape ||
        value.shape->rank != 2 || !value.shape->is_known() || (*value.shape)[0] > kMaxRows) {
      throw Error(Fault::model,
                  "its gates' weights must be matrices of fixed shapes, with one scale or one for "
                  "each row");
    }
    const std::vector<float>& scales = value.quantization->scales;
    for (Dim row = 0; row < (*value.shape)[0]; ++row)
      stacked.scales.push_back(scales[row % std::ssize(scales)]);
  }
  stacked.zero_points.resize(stacked.scales.size());
  parts.push_back(out.scalar(DType::i32, 0));
  const ValueId result = out.emit(Op::Concat, parts);
  out.graph()[result].quantization = std::move(stacked);
  return result;
}

ValueId emit_matmul_sums(GraphBuilder& out, ValueId a, int32_t zero_point, ValueId b,
                         int32_t b_zero_point) {
  rt::QGemmParams params{};
  params.filter_zero_point = b_zero_point;
  return out.emit_as(DType::i32, Op::MatMulInteger, {a, b, out.ints({zero_point})}, params);
}

}  // namespace forge
