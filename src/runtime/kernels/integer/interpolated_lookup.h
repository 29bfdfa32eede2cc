#pragma once

#include "runtime/dtype.h"
#include "runtime/shape.h"

namespace forge::rt {

// A table of InterpolatedLookup has an entry for every 128th int16, from -32768 to 32768.
constexpr Dim kInterpolatedTableSize = 513;

inline i16 interpolate_table(const i16* table, i16 x) {
  const i16* entry = table + 256 + (x >> 7);
  const auto slope = static_cast<i16>(entry[1] - entry[0]);
  return static_cast<i16>(entry[0] + ((slope * (x & 127) + 64) >> 7));
}

}  // namespace forge::rt
