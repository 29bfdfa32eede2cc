// The steps from which the importer composes TensorFlow's eight-bit ops. Each takes its tensors
// first, then the minimum and maximum of each range.

#include "runtime/kernels/common/elementwise.h"
#include "runtime/kernels/quantized/quantization.h"

namespace forge::rt {
namespace {

// map_elements(), through a table if there are more bytes than a byte has values.
template <typename T, typename Function>
Status map_levels(Context& c, Function function) {
  if constexpr (std::is_same_v<T, u8>) {
    if (c.input(0).count() > 256) {
      decltype(function(0)) table[256];
      for (int level = 0; level < 256; ++level) table[level] = function(static_cast<u8>(level));
      return map_elements<u8>(c, kSimpleCost, [values = &table[0]](u8 q) { return values[q]; });
    }
  }
  return map_elements<T>(c, kLibmCost, function);
}

template <typename T>
Status float_to_quantized(Context& c) {
  const FloatRange range = input_range(c, 1);
  return map_elements<float>(c, kLibmCost, [=](float x) {
    return Quantized<T>::saturate(Quantized<T>::quantize(x, range));
  });
}

template <typename T>
Status quantized_to_float(Context& c) {
  const FloatRange range = input_range(c, 1);
  return map_levels<T>(c, [=](T q) { return Quantized<T>::dequantize(q, range); });
}

// As Quantize's MIN_FIRST mode, but in exactly the range given.
Status quantize_in_range(Context& c) {
  return quantize_to_bytes<u8>(c, Quantizer<u8>(input_range(c, 1)).formula());
}

template <typename T>
Status change_range(Context& c) {
  const FloatRange from = input_range(c, 1);
  const FloatRange to = input_range(c, 3);
  if (from.min == to.min && from.max == to.max) {
    return map_elements<T>(c, kSimpleCost, [](T q) { return q; });
  }
  const Dequantizer<T> dequantize(from);
  const Quantizer<T> quantize(to);
  return map_levels<T>(c, [=](T q) { return quantize(dequantize(q)); });
}

// From 32 bits to 8, in fixed point with 16 bits of fraction.
Status requantize(Context& c) {
  const FloatRange from = input_range(c, 1);
  const FloatRange to = input_range(c, 3);
  if (!(to.min <= 0 && to.min <= to.max)) return c.fail("the new range must start at or below 0");
  constexpr float kOne = 1 << 16;
  i64 slope = 0;
  i64 offset = 1 << 15;
  if (to.width() != 0) {
    const float middle = (from.min + from.max) / 2;
    slope = truncate_to<i64>(255.0 * kOne * from.width() / to.width());
    offset = add(offset, truncate_to<i64>(middle * static_cast<float>(255.0 / to.width()) * kOne));
    offset = subtract(offset, truncate_to<i64>(std::round(kOne * (to.min * 255.0) / to.width())));
  }
  return map_elements<i32>(c, kSimpleCost, [=](i32 q) {
    const i64 result = add(multiply<i64>(q, slope) >> 32, offset) >> 16;
    return static_cast<u8>(maximum<i64>(minimum<i64>(result, 255), 0));
  });
}

// Quantized values less the zero point.
Status subtract_zero_point(Context& c) {
  const auto zero_point = truncate_to<i32>(Quantized<u8>::quantize(0, input_range(c, 1)));
  return map_elements<u8>(c, kSimpleCost, [=](u8 q) { return subtract<i32>(q, zero_point); });
}

// The range of int32 products of quantized values less their zero points.
Status product_range(Context& c) {
  const float step = (input_range(c, 0).width() / 255) * (input_range(c, 2).width() / 255);
  const auto reach = static_cast<float>(-Quantized<i32>::kMin);
  set_output_range(c, 0, {step * -reach, step * reach});
  return Status::ok;
}

// A symmetric range, with room for sums, for the two addends whose ranges start at input 2.
FloatRange sum_range(const Context& c, float headroom) {
  const FloatRange a = input_range(c, 2);
  const FloatRange b = input_range(c, 4);
  const float reach = maximum(maximum(a.max, -a.min), maximum(b.max, -b.min)) * headroom;
  return {-reach, reach};
}

// Sets output i to widen() of each byte-sized quantized value of input i.
template <typename T, typename Widen>
void widen_operand(Context& c, int i, Widen widen) {
  i32 table[256];
  for (int byte = 0; byte < 256; ++byte) table[byte] = widen(static_cast<T>(byte));
  const u8* in = c.input(i).as<u8>();
  i32* out = c.output(i).as<i32>();
  for (Dim at = 0, count = c.input(i).count(); at < count; ++at) out[at] = table[in[at]];
}

// Brings two addends into one int32 range, as QuantizedAdd does.
Status align_addends(Context& c) {
  const FloatRange to = sum_range(c, 1 << 14);
  set_output_range(c, 2, to);
  for (int i = 0; i < 2; ++i) {
    const FloatRange from = input_range(c, 2 + 2 * i);
    if (!(from.min < from.max)) return c.fail("the range of operand {} is empty", {i});
    const auto exactly = [&](u8 q) {
      return Quantized<i32>::quantize(Quantized<u8>::dequantize(q, from), to);
    };
    // TensorFlow converts one lone operand exactly, and all else by a rounded step.
    const bool is_lone = c.input(i).count() == 1 && (i == 0 || c.input(0).count() != 1);
    const double first = exactly(0);
    const double step = exactly(1) - first;
    widen_operand<u8>(c, i, [&](u8 q) {
      return Quantized<i32>::saturate(is_lone ? exactly(q) : first + q * step);
    });
  }
  return Status::ok;
}

// The same, as QuantizedBiasAdd does.
template <typename T>
Status align_bias(Context& c) {
  const FloatRange to = sum_range(c, 1 << 17);
  set_output_range(c, 2, to);
  const Quantizer<i32> quantize(to);
  for (int i = 0; i < 2; ++i) {
    const Dequantizer<T> dequantize(input_range(c, 2 + 2 * i));
    const i32 zero_point = i == 0 ? 0 : Quantized<i32>::saturate(Quantized<i32>::quantize(0, to));
    widen_operand<T>(c, i, [&](T q) { return add(quantize(dequantize(q)), zero_point); });
  }
  return Status::ok;
}

}  // namespace

Status ranged_unary_shape(Context& c) {
  return ranged_shape<1>(c);
}

Status ranges_shape(Context& c) {
  return ranged_shape<0>(c);
}

Status ranged_binary_shape(Context& c) {
  return ranged_shape<2>(c);
}

FORGE_KERNEL(ToLevels, (u8, i32), float_to_quantized<T>)
FORGE_KERNEL(FromLevels, (u8, i32), quantized_to_float<T>)
FORGE_KERNEL(QuantizeInRange, (u8), quantize_in_range)
FORGE_KERNEL(ChangeRange, (u8, i32), change_range<T>)
FORGE_KERNEL(Requantize, (i32), requantize)
FORGE_KERNEL(CenterLevels, (u8), subtract_zero_point)
FORGE_KERNEL(ProductRange, (u8), product_range)
FORGE_KERNEL(AlignAddends, (u8), align_addends)
FORGE_KERNEL(AlignBias, (u8, i8), align_bias<T>)

}  // namespace forge::rt
