#include "runtime/microkernels/numeric/quantizing.h"

#include "runtime/microkernels/numeric/exponentials.h"

namespace forge::rt::FORGE_ISA {
namespace {

using Floats = Vector<float>;

// Of a magnitude. From 2^23 on, every float is whole.
FORGE_INLINE Floats nearest_even(Floats size) {
  return where(size < 0x1p23, (size + 0x1p23) - 0x1p23, size);
}

template <LevelRounding How>
FORGE_INLINE Floats rounded(Floats x) {
  if constexpr (How == LevelRounding::half_away) {
    return rounded<LevelRounding::to_zero>(x + (sign_of(x) | 0x1.fffffep-2));
  }
  const Floats nearest = nearest_even(magnitude(x));
  if constexpr (How == LevelRounding::to_zero) {
    return where(nearest > magnitude(x), nearest - 1, nearest) ^ sign_of(x);
  }
  const Floats even = nearest ^ sign_of(x);
  return How == LevelRounding::down ? where(even > x, even - 1, even) : even;
}

template <LevelRounding How, typename Finish>
FORGE_INLINE void map_levels(const float* in, float* out, Dim count, LevelFormula f,
                             Finish finish) {
  map_vectors(in, out, count, [=](Floats x) {
    const Floats scaled = (at_least(at_most(x, f.high), f.low) - f.origin) * f.scale + f.shift;
    return finish(rounded<How>(scaled) - f.offset);
  });
}

template <typename Finish>
FORGE_INLINE void map_levels(const float* in, float* out, Dim count, LevelFormula f,
                             Finish finish) {
  switch (f.rounding) {
    case LevelRounding::down:
      return map_levels<LevelRounding::down>(in, out, count, f, finish);
    case LevelRounding::to_zero:
      return map_levels<LevelRounding::to_zero>(in, out, count, f, finish);
    case LevelRounding::half_away:
      return map_levels<LevelRounding::half_away>(in, out, count, f, finish);
    default:
      return map_levels<LevelRounding::half_to_even>(in, out, count, f, finish);
  }
}

}  // namespace

void levels_as_bytes(const float* in, uint8_t* out, Dim count, LevelFormula formula, float lowest) {
  constexpr Dim kBlock = 512;
  float levels[kBlock];
  for (Dim first = 0; first < count; first += kBlock) {
    const Dim some = smaller(kBlock, count - first);
    map_levels(in + first, levels, some, formula, [=](Floats level) {
      const Floats saturated = at_most(at_least(level, lowest), lowest + 255);
      return where(saturated < Real<float>::kInfinity, saturated, 0);
    });
    for (Dim i = 0; i < some; ++i)
      out[first + i] = static_cast<uint8_t>(static_cast<int32_t>(levels[i]));
  }
}

void levels_as_floats(const float* in, float* out, Dim count, LevelFormula formula, float step) {
  map_levels(in, out, count, formula, [=](Floats level) { return level * step; });
}

void bytes_as_floats(const uint8_t* in, float* out, Dim count, uint8_t flipped, float shift,
                     float step, float offset) {
  for (Dim i = 0; i < count; ++i)
    out[i] = (static_cast<float>(in[i] ^ flipped) + shift) * step + offset;
}

void fake_quant_rows(const float* in, float* out, Dim rows, Dim channels, ChannelGrids grids) {
  for (Dim row = 0; row < rows; ++row, in += channels, out += channels) {
    for (Dim i = 0; i < channels; i += Floats::kLanes) {
      const auto part = [=](const float* all) { return Floats::load(all + i, channels - i); };
      const Floats offset =
          at_least(at_most(part(in), part(grids.max)), part(grids.min)) - part(grids.min);
      const Floats steps =
          grids.divides ? offset / part(grids.step) : offset * part(grids.inverse_step);
      const Floats level = rounded<LevelRounding::down>(steps - part(grids.zero_point) + 0.5);
      (level * part(grids.step)).store(out + i, channels - i);
    }
  }
}

}  // namespace forge::rt::FORGE_ISA
