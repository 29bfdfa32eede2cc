// Between floats and quantized values, in each of TensorFlow's three modes.

#include "runtime/kernels/elementwise/vectorised.h"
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

template <typename T>
LevelFormula combined_formula(FloatRange range) {
  const auto scale = static_cast<float>(Quantized<T>::kSteps / range.width());
  if (std::is_signed_v<T>)
    return {range.min, range.max, range.min, scale, -kShift<T>, LevelRounding::half_away, 0};
  return {range.min, range.max, range.min, scale, 0.5F, LevelRounding::to_zero, 0};
}

// Zero stays zero, and `range` becomes what the quantized values then span.
template <typename T>
LevelFormula scaling_formula(FloatRange& range, const QuantizeParams& params) {
  const auto quant_min =
      static_cast<float>(Quantized<T>::kMin + (params.narrow_range != 0 ? 1 : 0));
  const auto quant_max = static_cast<float>(Quantized<T>::kMax);
  constexpr float kNoLimit = std::numeric_limits<float>::max();
  const float scale = minimum(quant_min * range.min > 0 ? quant_min / range.min : kNoLimit,
                              quant_max * range.max > 0 ? quant_max / range.max : kNoLimit);
  range = {quant_min / scale, quant_max / scale};
  const auto rounding =
      params.half_to_even != 0 ? LevelRounding::half_to_even : LevelRounding::half_away;
  return {range.min, range.max, 0, scale, 0, rounding, 0};
}

// The reference for those two.
template <typename T>
T level_of(float x, const LevelFormula& f) {
  const float scaled = (maximum(minimum(x, f.high), f.low) - f.origin) * f.scale + f.shift;
  if (f.rounding == LevelRounding::to_zero) return truncate_to<T>(scaled);
  return truncate_to<T>(f.rounding == LevelRounding::half_away ? std::round(scaled)
                                                               : std::rint(scaled));
}

template <typename T>
bool has_byte_microkernel(const Context& c, const Channels& channels) {
  return sizeof(T) == 1 && channels.count == 1 && !c.uses_reference();
}

template <typename T>
Status quantize(Context& c) {
  const auto params = c.params<QuantizeParams>();
  const Channels channels(c.input(0).shape, params.axis);
  for (Dim i = 0; i < channels.count; ++i) {
    const FloatRange asked = input_range(c, 1, i);
    if (asked.max < asked.min) return c.fail("the range's maximum is below its minimum");
    FloatRange range = usable_range(asked, params.minimum_range);
    const LevelFormula formula = params.mode == Mode::min_first ? Quantizer<T>(range).formula()
                                 : params.mode == Mode::min_combined
                                     ? combined_formula<T>(range)
                                     : scaling_formula<T>(range, params);
    set_output_range(c, 1, range, i);
    if (has_byte_microkernel<T>(c, channels) && std::isfinite(range.width())) {
      FORGE_TRY(quantize_to_bytes<T>(c, formula));
    } else if (params.mode == Mode::min_first) {
      channels.map<float>(c, i, Quantizer<T>(range));
    } else {
      channels.map<float>(c, i, [=](float x) { return level_of<T>(x, formula); });
    }
  }
  return Status::ok;
}

// A value is (level + shift) * step + offset.
struct ValueFormula {
  float shift;
  float step;
  float offset;
};

template <typename T>
ValueFormula value_formula(FloatRange range, const QuantizeParams& params) {
  if (params.mode == Mode::min_first) {
    const Dequantizer<T> dequantizer(range);
    return {0, dequantizer.step(), dequantizer.offset()};
  }
  if (params.mode == Mode::min_combined) {
    return {kShift<T>, range.width() / static_cast<float>(Quantized<T>::kSteps), range.min};
  }
  const auto quant_min =
      static_cast<float>(Quantized<T>::kMin + (params.narrow_range != 0 ? 1 : 0));
  const float upwards = range.max / static_cast<float>(Quantized<T>::kMax);
  return {0, std::is_signed_v<T> ? maximum(range.min / quant_min, upwards) : upwards, -0.0F};
}

template <typename T>
Status dequantize(Context& c) {
  const auto params = c.params<QuantizeParams>();
  const Channels channels(c.input(0).shape, params.axis);
  for (Dim i = 0; i < channels.count; ++i) {
    const ValueFormula f = value_formula<T>(input_range(c, 1, i), params);
    if (has_byte_microkernel<T>(c, channels)) {
      // Flipping a signed byte's top bit adds kShift to it.
      const u8 flipped = std::is_signed_v<T> ? 0x80 : 0;
      return map_with(c, kSimpleCost, microkernel::bytes_as_floats(c.cpu()), flipped,
                      f.shift - kShift<T>, f.step, f.offset);
    }
    channels.map<T>(c, i,
                    [=](T q) { return (static_cast<float>(q) + f.shift) * f.step + f.offset; });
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
