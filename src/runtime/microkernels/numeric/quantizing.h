#pragma once

#include <cstdint>

#include "runtime/microkernels/dispatch.h"
#include "runtime/shape.h"

// The loops of TensorFlow's quantization ops. Each operation is rounded on its own, so every copy
// gives the same results.
namespace forge::rt {

enum class LevelRounding { down, to_zero, half_away, half_to_even };

// round((clamp(x, low, high) - origin) * scale + shift) - offset
struct LevelFormula {
  float low;
  float high;
  float origin;
  float scale;
  float shift;
  LevelRounding rounding;
  float offset;
};

// Saturates each level to [lowest, lowest + 255], and keeps its low byte. A NaN gives 0.
FORGE_MICROKERNEL(levels_as_bytes, (avx512, avx2), const float* in, uint8_t* out, Dim count,
                  LevelFormula formula, float lowest)
// Multiplies each level by the step.
FORGE_MICROKERNEL(levels_as_floats, (avx512, avx2), const float* in, float* out, Dim count,
                  LevelFormula formula, float step)

// (level + shift) * step + offset, where a level is a byte with the bits of `flipped` flipped.
FORGE_MICROKERNEL(bytes_as_floats, (avx512, avx2), const uint8_t* in, float* out, Dim count,
                  uint8_t flipped, float shift, float step, float offset)

// As a FakeQuantGrid (vector_math.h) for each of a row's elements.
struct ChannelGrids {
  const float* min;
  const float* max;
  const float* step;
  const float* inverse_step;
  const float* zero_point;
  bool divides;
};
FORGE_MICROKERNEL(fake_quant_rows, (avx512, avx2), const float* in, float* out, Dim rows,
                  Dim channels, ChannelGrids grids)

}  // namespace forge::rt
