#pragma once

#include "runtime/shape.h"

namespace forge::rt {

// A tensor is large, and worth never storing whole, from so many bytes on.
constexpr Dim kLargeTensorBytes = Dim{16} << 20;
// Bands are of one image, so a large batch of small images would only be slowed.
constexpr Dim kLargeImageBytes = Dim{2} << 20;

constexpr bool is_large_tensor(Dim bytes, Dim batch) {
  return bytes >= kLargeTensorBytes && bytes / batch >= kLargeImageBytes;
}

// A region's widest band has about so many bytes, which leaves a few in the last-level cache.
constexpr Dim kBandBytes = Dim{4} << 20;
// Bands that are higher for a step's sake keep the region's memory below this.
constexpr Dim kMaxRegionBytes = Dim{128} << 20;

}  // namespace forge::rt
