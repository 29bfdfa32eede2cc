// Between float32 and integers, by scales that are known beforehand.
#include "runtime/kernels/integer/quantize_linear.h"

#include "runtime/kernel.h"
#include "runtime/kernels/common/elementwise.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/microkernels/integer/byte_quantize.h"
#include "runtime/params/integer_layer_params.h"

namespace forge::rt {
namespace {

template <typename In, typename Out>
using LinearRoutine = void (*)(const In*, Out*, Dim, float, int32_t);

// Calls the routine on runs of elements that share a scale.
template <typename In, typename Out>
Status convert_linearly(Context& c, LinearRoutine<In, Out> routine) {
  const Shape& shape = c.input(0).shape;
  const Dim channels = c.input(1).count();
  const int32_t* zero_points = c.input(2).as<i32>();
  using Limits = std::numeric_limits<std::conditional_t<std::is_same_v<In, f32>, Out, In>>;
  for (Dim i = 0; i < channels; ++i) {
    if (zero_points[i] < Limits::min() || zero_points[i] > Limits::max()) return c.malformed();
  }
  const int first = channels == 1 ? 0 : c.params<LinearQuantizationParams>().axis + 1;
  const Dim run = shape.count(first, shape.rank);
  c.parallel_for(shape.count(), kSimpleCost, [&](Dim begin, Dim end, int) {
    for (Dim channel = begin / run % channels, rest = run - begin % run; begin < end; rest = run) {
      const Dim count = minimum(rest, end - begin);
      routine(c.input(0).as<In>() + begin, c.output(0).as<Out>() + begin, count,
              c.input(1).as<f32>()[channel], zero_points[channel]);
      begin += count;
      if (++channel == channels) channel = 0;
    }
  });
  return Status::ok;
}

template <typename T>
void reference_quantize_linear(const float* in, T* out, Dim count, float scale, int32_t zero) {
  for (Dim i = 0; i < count; ++i) out[i] = round_to_quantized<T>(in[i] / scale, zero);
}

template <typename T>
void reference_dequantize_linear(const T* in, float* out, Dim count, float scale, int32_t zero) {
  for (Dim i = 0; i < count; ++i) out[i] = static_cast<float>(in[i] - zero) * scale;
}

template <typename T>
Status quantize_linear(Context& c) {
  if constexpr (std::is_same_v<T, i8>) {
    if (!c.uses_reference()) return convert_linearly(c, microkernel::divide_to_bytes(c.cpu()));
  }
  return convert_linearly(c, reference_quantize_linear<T>);
}

template <typename T>
Status dequantize_linear(Context& c) {
  if constexpr (std::is_same_v<T, i8>) {
    if (!c.uses_reference()) return convert_linearly(c, microkernel::dequantize_bytes(c.cpu()));
  }
  return convert_linearly(c, reference_dequantize_linear<T>);
}

}  // namespace

Status linear_quantization_shape(Context& c) {
  const Shape& shape = c.input(0).shape;
  const Dim channels = c.input(1).count();
  FORGE_TRY(require_shape(c, c.input(2), c.input(1).shape, "the zero points"));
  if (!may_equal(channels, 1)) {
    const int32_t axis = c.params<LinearQuantizationParams>().axis;
    if (axis < 0 || axis >= shape.rank || !may_equal(shape[axis], channels)) {
      return c.fail("{} scales do not fit axis {} of shape {}", {channels, axis, shape});
    }
  }
  return same_shape(c);
}

FORGE_KERNEL(QuantizeLinear, (i8, i16), quantize_linear<T>)
FORGE_KERNEL(DequantizeLinear, (i8, i16), dequantize_linear<T>)

}  // namespace forge::rt
