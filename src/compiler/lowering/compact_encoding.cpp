#include "compiler/lowering/compact_encoding.h"

#include <algorithm>
#include <cmath>

#include "runtime/half.h"

namespace forge::compiler {
namespace {

constexpr Dim kInt4GroupSize = 32;

// Calls visit(first weight, rows, first scale) for each group of `inner` channels.
template <typename Visit>
void for_each_group(const GroupedIntegers& grouped, const Visit& visit) {
  const auto [outer, length, inner] = grouped.channels;
  Dim scale = 0;
  for (Dim slab = 0; slab < outer; ++slab) {
    for (Dim row = 0; row < length; row += grouped.group_size, scale += inner) {
      visit((slab * length + row) * inner, std::min(grouped.group_size, length - row), scale);
    }
  }
}

// `scale_for` is given the weight of a group that is furthest from zero.
template <typename ScaleFor>
GroupedIntegers round_groups(std::span<const float> weights, const Channels& channels,
                             Dim group_size, int highest, const ScaleFor& scale_for) {
  GroupedIntegers result{channels, group_size, std::vector<int8_t>(weights.size()), {}, {}};
  const Dim inner = channels.inner;
  result.scales.resize(channels.outer * result.groups() * inner);
  for_each_group(result, [&](Dim first, Dim rows, Dim first_scale) {
    const float* from = weights.data() + first;
    int8_t* to = result.integers.data() + first;
    for (Dim lane = 0; lane < inner; ++lane) {
      float low = 0;
      float high = 0;
      for (Dim i = lane; i < rows * inner; i += inner) {
        low = from[i] < low ? from[i] : low;
        high = from[i] > high ? from[i] : high;
      }
      const float scale = scale_for(high > -low ? high : low);
      if (!std::isnormal(scale)) continue;
      result.scales[first_scale + lane] = scale;
      for (Dim i = lane; i < rows * inner; i += inner) {
        const float steps = from[i] / scale;
        const int nearest = static_cast<int>(steps + std::copysign(0.5F, steps));
        to[i] = static_cast<int8_t>(nearest < highest ? nearest : highest);
      }
    }
  });
  return result;
}

float as_bfloat16(float value) {
  return rt::to_float(rt::to_bf16(value));
}

template <typename T>
void append_bytes(std::string& bytes, const T* elements, Dim count) {
  bytes.append(reinterpret_cast<const char*>(elements), count * sizeof(T));
}

std::string header_of(const rt::CompactFormat& format) {
  std::string bytes;
  append_bytes(bytes, &format, 1);
  bytes.resize(rt::kCompactHeaderBytes);
  return bytes;
}

Array tensor_of_bytes(std::string bytes) {
  const Shape shape{std::ssize(bytes)};
  return {DType::u8, shape, std::move(bytes)};
}

void append_int4(std::string& bytes, const int8_t* integers, Dim rows, Dim lanes) {
  for (Dim row = 0; row < rows; row += 2, integers += 2 * lanes) {
    for (Dim lane = 0; lane < lanes; ++lane) {
      const int high = row + 1 < rows ? integers[lanes + lane] & 15 : 0;
      bytes += static_cast<char>((integers[lane] & 15) | high << 4);
    }
  }
}

}  // namespace

GroupedIntegers round_to_int8(std::span<const float> weights, const Channels& channels) {
  return round_groups(weights, channels, channels.length, INT8_MAX,
                      [](float extreme) { return std::fabs(extreme) / INT8_MAX; });
}

// The scale's sign makes the extreme -8, which has no counterpart above zero. Since the weights are
// rounded to whatever the scale is, it loses nothing by being short.
GroupedIntegers round_to_int4(std::span<const float> weights, const Channels& channels) {
  return round_groups(weights, channels, kInt4GroupSize, 7,
                      [](float extreme) { return as_bfloat16(extreme / -8); });
}

Array to_halves(const Array& weights) {
  std::vector<rt::f16> halves(weights.count());
  std::ranges::transform(weights.elements<float>(), halves.begin(), rt::to_f16);
  return Array::of(DType::f16, weights.shape(), halves);
}

Array encode_halves(const Array& weights, const Channels& channels) {
  std::string bytes = header_of({rt::Encoding::fp16, static_cast<int32_t>(channels.inner),
                                 static_cast<int32_t>(channels.length), 0, 0});
  bytes += to_halves(weights).bytes();
  return tensor_of_bytes(std::move(bytes));
}

Array encode_integers(const GroupedIntegers& weights, rt::Encoding encoding) {
  const bool is_int4 = encoding == rt::Encoding::int4;
  const Dim lanes = weights.channels.inner;
  const bool has_short_scales =
      std::ranges::all_of(weights.scales, [](float scale) { return scale == as_bfloat16(scale); });
  const bool has_zero_points =
      std::ranges::any_of(weights.zero_points, [](int8_t zero_point) { return zero_point != 0; });
  // A lone group may be of any size.
  const Dim group_size = weights.group_size + (is_int4 ? weights.group_size % 2 : 0);
  std::string bytes =
      header_of({encoding, static_cast<int32_t>(lanes), static_cast<int32_t>(group_size),
                 has_short_scales ? 1 : 0, has_zero_points ? 1 : 0});
  for_each_group(weights, [&](Dim first, Dim rows, Dim first_scale) {
    for (const float scale : std::span(weights.scales).subspan(first_scale, lanes)) {
      const rt::bf16 short_scale = rt::to_bf16(scale);
      has_short_scales ? append_bytes(bytes, &short_scale, 1) : append_bytes(bytes, &scale, 1);
    }
    if (has_zero_points) append_bytes(bytes, &weights.zero_points[first_scale], lanes);
    if (is_int4) {
      append_int4(bytes, &weights.integers[first], rows, lanes);
    } else {
      append_bytes(bytes, &weights.integers[first], rows * lanes);
    }
  });
  return tensor_of_bytes(std::move(bytes));
}

}  // namespace forge::compiler
