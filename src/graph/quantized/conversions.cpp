#include "graph/quantized/conversions.h"

#include "graph/quantized/tables.h"
#include "runtime/kernels/integer/rescale.h"

namespace forge {
namespace {

ValueId emit_linear_conversion(GraphBuilder& out, Op op, ValueId x, DType integers,
                               const Quantization& quantization) {
  for (const int32_t zero_point : quantization.zero_points) {
    quantized_type(integers, Quantization{{1}, {zero_point}});
  }
  const Shape shape{std::ssize(quantization.scales)};
  const ValueId scales = out.constant(Array::of(DType::f32, shape, quantization.scales));
  const ValueId zero_points = out.constant(Array::of(DType::i32, shape, quantization.zero_points));
  return out.emit_node(op, integers, {x, scales, zero_points},
                       {op == Op::QuantizeLinear ? integers : DType::f32},
                       rt::LinearQuantizationParams{quantization.axis})[0];
}

}  // namespace

ValueId emit_quantize(GraphBuilder& out, ValueId x, DType type, const Quantization& quantization) {
  const ValueId result = emit_linear_conversion(out, Op::QuantizeLinear, x, type, quantization);
  out.graph()[result].quantization = quantization;
  return result;
}

ValueId emit_dequantize(GraphBuilder& out, ValueId x) {
  if (out.dtype(x) == DType::u8) x = emit_sign_flip(out, x);
  const std::optional<Quantization>& quantization = out.graph()[x].quantization;
  if (!quantization) throw Error(Fault::model, "its input has no scale");
  return emit_linear_conversion(out, Op::DequantizeLinear, x, out.dtype(x), *quantization);
}

rt::RescaleParams rescale_params(int32_t zero_point, Slopes slopes,
                                 const rt::Requantization& output) {
  return {zero_point, rt::quantize_multiplier(slopes.positive),
          rt::quantize_multiplier(slopes.negative), output};
}

ValueId emit_rescale(GraphBuilder& out, ValueId x, const QuantizedType& output, Slopes slopes,
                     Interval clamp) {
  const QuantizedType input = quantized_type_of(out, x);
  const rt::RescaleParams params =
      rescale_params(input.zero_point, slopes, requantization(output, clamp));
  if (input.dtype == DType::i8 && output.dtype == DType::i8) {
    return emit_byte_table(out, x, output,
                           [&](int32_t value) { return rt::rescale(value, params); });
  }
  return with_type(out, out.emit_as(output.dtype, Op::Rescale, {x}, params), output);
}

}  // namespace forge
