#include "graph/quantized/integer_layers.h"

#include <fmt/format.h>

#include <algorithm>

#include "graph/quantized/conversions.h"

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

// `channel_axis` is that of the output channels in the weights, from the end.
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
  const ValueId sizes = out.emit_as(DType::i32, Op::Shape, {layer.weights});
  const ValueId channels =
      out.emit(Op::StridedSlice,
               {sizes, out.ints({channel_axis}), out.ints({channel_axis - 1}), out.ints({-1})});
  return out.emit_node(Op::Fill, layer.accumulator, {channels, out.scalar(layer.accumulator, 0)},
                       {layer.accumulator})[0];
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

ValueId emit_widening_matmul(GraphBuilder& out, const IntegerLayer& layer) {
  const std::vector<double> multipliers = real_multipliers(out, layer);
  if (multipliers.size() > 1) {
    throw Error(Fault::model, "its output is wider than its input, so its weights need one scale");
  }
  const rt::QGemmParams params = gemm_params(out, layer);
  ValueId sums = out.emit_as(DType::i32, Op::MatMulInteger,
                             {layer.x, layer.weights, out.ints({params.input_zero_point})},
                             rt::QGemmParams{0, params.filter_zero_point, {}});
  if (layer.bias) sums = out.emit(Op::Add, {sums, bias_or_zeros(out, layer, -1)});
  with_type(out, sums, {DType::i32, 1, 0});
  return emit_rescale(out, sums, layer.output, {multipliers[0], multipliers[0]}, layer.clamp);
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
  if (out.dtype(layer.x) == DType::i8 && layer.output.dtype != DType::i8) {
    return emit_widening_matmul(out, layer);
  }
  const rt::QGemmParams params = gemm_params(out, layer);
  return with_type(out, out.emit(Op::QMatMul, layer_inputs(out, layer, -1), params), layer.output);
}

ValueId emit_matmul_sums(GraphBuilder& out, ValueId a, int32_t zero_point, ValueId b) {
  return out.emit_as(DType::i32, Op::MatMulInteger, {a, b, out.ints({zero_point})});
}

}  // namespace forge
