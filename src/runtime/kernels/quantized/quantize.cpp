// Between floats and quantized values, in each of TensorFlow's three modes.

#include "runtime/kernel.h"
#include "runtime/kernels/quantized/channel_ranges.h"
#include "runtime/kernels/quantized/quantization.h"

namespace forge::rt {
namespace {

using Mode = QuantizeParams::Mode;

// What moves a signed type's minimum to zero.
template <typename T>
constexpr float kShift = -Quantized<T>::kMin;

// A range always holds zero, and is never very narrow.
FloatRange usable_range(FloatRange asked, float minimum_range) {
  const float size = maximum(1.F, maximum(std::fabs(asked.min), std::fabs(asked.max)));
  const float min = minimum(asked.min, 0.F);
  return {min, maximum(0.F, maximum(asked.max, min + size * minimum_range))};
}

float clamp_to(float x, FloatRange range) {
  return maximum(minimum(x, range.max), range.min);
}

template <typename T>
auto combined_quantizer(FloatRange range) {
  const auto scale = static_cast<float>(Quantized<T>::kSteps / range.width());
  return [=](float x) {
    const float scaled = (clamp_to(x, range) - range.min) * scale;
    return truncate_to<T>(std::is_signed_v<T> ? std::round(scaled - kShift<T>) : scaled + 0.5F);
  };
}

// Zero stays zero, and `range` becomes what the quantized values then span.
template <typename T>
auto scaling_quantizer(FloatRange& range, const QuantizeParams& params) {
  const auto quant_min =
      static_cast<float>(Quantized<T>::kMin + (params.narrow_range != 0 ? 1 : 0));
  const auto quant_max = static_cast<float>(Quantized<T>::kMax);
  constexpr float kNoLimit = std::numeric_limits<float>::max();
  const float scale = minimum(quant_min * range.min > 0 ? quant_min / range.min : kNoLimit,
                              quant_max * range.max > 0 ? quant_max / range.max : kNoLimit);
  range = {quant_min / scale, quant_max / scale};
  return [range, scale, to_even = params.half_to_even != 0](float x) {
    const float scaled = clamp_to(x, range) * scale;
    return truncate_to<T>(to_even ? std::rint(scaled) : std::round(scaled));
  };
}

template <typename T>
Status quantize(Context& c) {
  const auto params = c.params<QuantizeParams>();
  const Channels channels(c.input(0).shape, params.axis);
  for (Dim i = 0; i < channels.count; ++i) {
    const FloatRange asked = input_range(c, 1, i);
    if (asked.max < asked.min) return c.fail("the range's maximum is below its minimum");
    FloatRange range = usable_range(asked, params.minimum_range);
    if (params.mode == Mode::min_first) {
      channels.map<float>(c, i, Quantizer<T>(range));
    } else if (params.mode == Mode::min_combined) {
      channels.map<float>(c, i, combined_quantizer<T>(range));
    } else {
      channels.map<float>(c, i, scaling_quantizer<T>(range, params));
    }
    set_output_range(c, 1, range, i);
  }
  return Status::ok;
}

template <typename T>
Status dequantize(Context& c) {
  const auto params = c.params<QuantizeParams>();
  const Channels channels(c.input(0).shape, params.axis);
  for (Dim i = 0; i < channels.count; ++i) {
    const FloatRange range = input_range(c, 1, i);
    if (params.mode == Mode::min_first) {
      channels.map<T>(c, i, Dequantizer<T>(range));
    } else if (params.mode == Mode::min_combined) {
      const float step = range.width() / static_cast<float>(Quantized<T>::kSteps);
      channels.map<T>(c, i, [=](T q) { return (q + kShift<T>)*step + range.min; });
    } else {
      const auto quant_min =
          static_cast<float>(Quantized<T>::kMin + (params.narrow_range != 0 ? 1 : 0));
      const float upwards = range.max / static_cast<float>(Quantized<T>::kMax);
      const float step = std::is_signed_v<T> ? maximum(range.min / quant_min, upwards) : upwards;
      channels.map<T>(c, i, [=](T q) { return q * step; });
    }
  }
  return Status::ok;
}

}  // namespace

Status quantize_shape(Context& c) {
  const int axis = c.params<QuantizeParams>().axis;
  FORGE_TRY(require_bounds(c, axis));
  for (int i = 1; i < c.output_count(); ++i) {
    // TensorFlow gives scalars for an axis of one slice, too.
    const bool is_single = axis == kWholeTensor || c.input(1).count() == 1;
    c.output(i).shape = is_single ? Shape() : c.input(1).shape;
  }
  return same_shape(c);
}

// Picked by the quantized type.
FORGE_KERNEL(Quantize, (u8, i8, u16, i16, i32), quantize<T>)
FORGE_KERNEL(Dequantize, (u8, i8, u16, i16, i32), dequantize<T>)

}  // namespace forge::rt
