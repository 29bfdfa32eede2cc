// Rounds floats to the values that quantization would leave.

#include "runtime/kernels/elementwise/vectorised.h"
#include "runtime/kernels/quantized/channel_ranges.h"
#include "runtime/kernels/quantized/quantization.h"
#include "runtime/microkernels/vector_math.h"

namespace forge::rt {
namespace {

// Bounds that are vectors go with the last axis.
int fake_quant_axis(const Context& c) {
  return c.input(1).rank() == 0 ? kWholeTensor : c.input(0).rank() - 1;
}

// The range is moved so that zero is exactly a quantized value: the zero point.
FakeQuantGrid nudged_grid(FloatRange range, const FakeQuantParams& params) {
  const auto quant_min = static_cast<float>(params.quant_min);
  const auto quant_max = static_cast<float>(params.quant_max);
  const float step = range.width() / (quant_max - quant_min);
  const float inverse = (quant_max - quant_min) / range.width();
  const float zero_point =
      std::round(maximum(minimum(quant_min - range.min / step, quant_max), quant_min));
  const float min = (quant_min - zero_point) * step;
  return {min,     (quant_max - zero_point) * step,   step,
          inverse, std::floor(-min * inverse + 0.5F), params.divides != 0};
}

float fake_quantize(float x, const FakeQuantGrid& grid) {
  const float offset = maximum(minimum(x, grid.max), grid.min) - grid.min;
  const float steps = grid.divides ? offset / grid.step : offset * grid.inverse_step;
  return std::floor(steps - grid.zero_point + 0.5F) * grid.step;
}

// With a grid for each channel of the last axis. It leaves the output alone if a range is empty.
Status fake_quant_by_rows(Context& c, bool& is_done) {
  const auto params = c.params<FakeQuantParams>();
  const Dim channels = c.input(0).shape.back();
  constexpr int kFields = 5;
  float* memory = nullptr;
  FORGE_TRY(c.temporary(dim_product(channels, kFields), memory));
  for (Dim i = 0; i < channels; ++i) {
    const FakeQuantGrid grid = nudged_grid(input_range(c, 1, i), params);
    if (!(grid.min < grid.max)) return Status::ok;
    const float fields[kFields] = {grid.min, grid.max, grid.step, grid.inverse_step,
                                   grid.zero_point};
    for (int k = 0; k < kFields; ++k) memory[k * channels + i] = fields[k];
  }
  const auto field = [=](int k) { return memory + k * channels; };
  const ChannelGrids grids{field(0), field(1), field(2), field(3), field(4), params.divides != 0};
  c.parallel_for(c.input(0).count() / channels, 2 * kSimpleCost * channels,
                 [&](Dim begin, Dim end, int) {
                   microkernel::fake_quant_rows(c.cpu())(c.input(0).as<f32>() + begin * channels,
                                                         c.output(0).as<f32>() + begin * channels,
                                                         end - begin, channels, grids);
                 });
  is_done = true;
  return Status::ok;
}

Status fake_quant(Context& c) {
  const Channels channels(c.input(0).shape, fake_quant_axis(c));
  bool is_done = false;
  if (channels.count > 1 && !c.uses_reference()) FORGE_TRY(fake_quant_by_rows(c, is_done));
  if (is_done) return Status::ok;
  const bool uses_microkernel = channels.count == 1 && !c.uses_reference();
  for (Dim i = 0; i < channels.count; ++i) {
    const FloatRange range = input_range(c, 1, i);
    const FakeQuantGrid grid = nudged_grid(range, c.params<FakeQuantParams>());
    if (range.min == 0 && range.max == 0) {
      channels.map<float>(c, i, [](float) { return 0.F; });
    } else if (uses_microkernel && grid.min <= grid.max) {
      return map_floats(c, 2 * kSimpleCost, microkernel::fake_quant_floats(c.cpu()), grid);
    } else {
      channels.map<float>(c, i, [&](float x) { return fake_quantize(x, grid); });
    }
  }
  return Status::ok;
}

// For one channel. Zero stays zero, so the tighter side of the range sets the step.
template <typename T>
Status quantize_dequantize_in(Context& c, const Channels& channels, Dim channel, T min, T max,
                              int bits) {
  const auto params = c.params<QuantizeAndDequantizeParams>();
  const i64 positive = i64{1} << (params.is_signed != 0 ? bits - 1 : bits);
  const auto quant_min = static_cast<T>(params.is_signed != 0 ? params.narrow_range - positive : 0);
  const auto quant_max = static_cast<T>(positive - 1);
  const T scale_below = quant_min * min > 0 ? quant_min / min : std::numeric_limits<T>::max();
  const T scale_above = quant_max * max > 0 ? quant_max / max : std::numeric_limits<T>::max();
  const bool below_is_tighter = scale_below < scale_above;
  const T scale = below_is_tighter ? scale_below : scale_above;
  const T step = below_is_tighter ? min / quant_min : max / quant_max;
  const T low = below_is_tighter ? min : quant_min * step;
  const T high = below_is_tighter ? quant_max * step : max;
  if constexpr (std::is_same_v<T, f32>) {
    if (channels.count == 1 && !c.uses_reference() && low <= high) {
      const bool clamps = params.range_given != 0;
      const LevelFormula formula{
          clamps ? low : min_value<T>(),
          clamps ? high : max_value<T>(),
          0,
          scale,
          params.half_up != 0 ? 0.5F : -0.0F,
          params.half_up != 0 ? LevelRounding::down : LevelRounding::half_to_even,
          0};
      return map_with(c, 2 * kSimpleCost, microkernel::levels_as_floats(c.cpu()), formula, step);
    }
  }
  channels.map<T>(c, channel, [=](T x) {
    const T scaled = (params.range_given != 0 ? maximum(minimum(x, high), low) : x) * scale;
    return (params.half_up != 0 ? std::floor(scaled + T{0.5}) : std::rint(scaled)) * step;
  });
  return Status::ok;
}

// Widens a range to hold some values. A NaN among them spoils it.
template <typename T>
void widen_range(const Context& c, const T* values, Dim count, T& min, T& max) {
  if constexpr (std::is_same_v<T, f32>) {
    constexpr Dim kMinVectorised = 64;
    if (count >= kMinVectorised && !c.uses_reference()) {
      float extremes[2];
      microkernel::min_slab(c.cpu())({values, &extremes[0], 1, count, 1, 1});
      microkernel::max_slab(c.cpu())({values, &extremes[1], 1, count, 1, 1});
      return widen_range(c, extremes, 2, min, max);
    }
  }
  for (Dim i = 0; i < count; ++i) {
    min = minimum(min, values[i]);
    max = maximum(max, values[i]);
  }
}

template <typename T>
Status quantize_dequantize(Context& c) {
  const auto params = c.params<QuantizeAndDequantizeParams>();
  const Dim bits = c.input(3).index(0);
  if (bits < 1 || bits > 62) return c.fail("unsupported quantized width of {} bits", {bits});
  const Channels channels(c.input(0).shape, params.axis);
  for (Dim i = 0; i < channels.count; ++i) {
    T min = params.range_given != 0 ? c.input(1).as<T>()[i] : max_value<T>();
    T max = params.range_given != 0 ? c.input(2).as<T>()[i] : min_value<T>();
    if (params.range_given == 0) {
      channels.for_each_stretch(i, [&, in = c.input(0).as<T>()](Dim begin, Dim end) {
        widen_range(c, in + begin, end - begin, min, max);
      });
    }
    if (max < min) return c.fail("the range's maximum is below its minimum");
    FORGE_TRY(quantize_dequantize_in(c, channels, i, min, max, static_cast<int>(bits)));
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
FORGE_KERNEL(QuantizeAndDequantize, (f32, f64), quantize_dequantize<T>)

}  // namespace forge::rt
