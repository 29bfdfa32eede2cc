// Rounds floats to the values that quantization would leave.

#include "runtime/kernels/common/elementwise.h"
#include "runtime/kernels/quantized/channel_ranges.h"
#include "runtime/kernels/quantized/quantization.h"
#include "runtime/microkernels/vector_math.h"

namespace forge::rt {
namespace {

// Bounds that are vectors go with the last axis.
int fake_quant_axis(const Context& c) {
  return c.input(1).rank() == 0 ? kWholeTensor : c.input(0).rank() - 1;
}

// The range is moved so that zero falls on a level.
FloatGrid nudged_grid(FloatRange range, const FakeQuantParams& params) {
  const auto lowest = static_cast<float>(params.lowest);
  const auto highest = static_cast<float>(params.highest);
  const float step = range.width() / (highest - lowest);
  const float inverse = (highest - lowest) / range.width();
  const float zero_level = std::round(larger(smaller(lowest - range.min / step, highest), lowest));
  const float min = (lowest - zero_level) * step;
  return {min,     (highest - zero_level) * step,     step,
          inverse, std::floor(-min * inverse + 0.5F), params.divides != 0};
}

float snap(float x, const FloatGrid& grid) {
  const float offset = larger(smaller(x, grid.max), grid.min) - grid.min;
  const float steps = grid.divides ? offset / grid.step : offset * grid.inverse_step;
  return std::floor(steps - grid.steps_below_zero + 0.5F) * grid.step;
}

Status fake_quant(Context& c) {
  const Channels channels(c.input(0).shape, fake_quant_axis(c));
  const bool is_tuned = channels.count == 1 && !(kInDriver && c.isa() == Isa::plain);
  for (Dim i = 0; i < channels.count; ++i) {
    const FloatRange range = input_range(c, 1, i);
    const FloatGrid grid = nudged_grid(range, c.params<FakeQuantParams>());
    if (range.min == 0 && range.max == 0) {
      channels.map<float>(c, i, [](float) { return 0.F; });
    } else if (is_tuned && grid.min <= grid.max) {
      return map_floats(c, 2 * kSimpleCost, tuned_snap_floats(c.isa()), grid);
    } else {
      channels.map<float>(c, i, [&](float x) { return snap(x, grid); });
    }
  }
  return Status::ok;
}

// Zero stays zero, so the tighter side of the range sets the step.
template <typename T>
auto round_tripper(T min, T max, int bits, const QuantizeAndDequantizeParams& params) {
  const i64 positive = i64{1} << (params.is_signed != 0 ? bits - 1 : bits);
  const auto lowest = static_cast<T>(params.is_signed != 0 ? params.narrow_range - positive : 0);
  const auto highest = static_cast<T>(positive - 1);
  const T scale_below = lowest * min > 0 ? lowest / min : std::numeric_limits<T>::max();
  const T scale_above = highest * max > 0 ? highest / max : std::numeric_limits<T>::max();
  const bool below_is_tighter = scale_below < scale_above;
  const T scale = below_is_tighter ? scale_below : scale_above;
  const T step = below_is_tighter ? min / lowest : max / highest;
  const T low = below_is_tighter ? min : lowest * step;
  const T high = below_is_tighter ? highest * step : max;
  return [=](T x) {
    const T scaled = (params.range_given != 0 ? larger(smaller(x, high), low) : x) * scale;
    return (params.half_up != 0 ? std::floor(scaled + T{0.5}) : std::rint(scaled)) * step;
  };
}

template <typename T>
Status round_trip(Context& c) {
  const auto params = c.params<QuantizeAndDequantizeParams>();
  const Dim bits = c.input(3).index(0);
  if (bits < 1 || bits > 62) return c.fail("cannot quantize to {} bits", {bits});
  const Channels channels(c.input(0).shape, params.axis);
  for (Dim i = 0; i < channels.count; ++i) {
    T min = params.range_given != 0 ? c.input(1).as<T>()[i] : top<T>();
    T max = params.range_given != 0 ? c.input(2).as<T>()[i] : bottom<T>();
    if (params.range_given == 0) {
      channels.for_each_stretch(i, [&, in = c.input(0).as<T>()](Dim begin, Dim end) {
        for (Dim at = begin; at < end; ++at) {
          min = smaller(min, in[at]);
          max = larger(max, in[at]);
        }
      });
    }
    if (max < min) return c.fail("the range's maximum is below its minimum");
    channels.map<T>(c, i, round_tripper(min, max, static_cast<int>(bits), params));
  }
  return Status::ok;
}

}  // namespace

Status fake_quant_shape(Context& c) {
  FORGE_TRY(require_bounds(c, fake_quant_axis(c)));
  return same_shape(c);
}

// The inputs are the values, the bounds and the number of bits.
Status quantize_dequantize_shape(Context& c) {
  const auto params = c.params<QuantizeAndDequantizeParams>();
  int axis = params.axis;
  if (axis != kWholeTensor) FORGE_TRY(c.resolve_axis(axis, c.input(0).rank(), axis));
  if (params.range_given != 0) FORGE_TRY(require_bounds(c, axis));
  FORGE_TRY(require_single(c, c.input(3), "the number of bits"));
  return same_shape(c);
}

FORGE_KERNEL(FakeQuant, (f32), fake_quant, overwrites(0))
FORGE_KERNEL(QuantizeAndDequantize, (f32, f64), round_trip<T>)

}  // namespace forge::rt
