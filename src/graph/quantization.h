#pragma once

#include <cstdint>
#include <vector>

namespace forge {

// What a tensor's integers stand for: real = scale * (integer - zero point).
struct Quantization {
  // One of each for the whole tensor, or one for each index along `axis`.
  std::vector<float> scales;
  std::vector<int32_t> zero_points;
  int axis = 0;

  bool is_per_channel() const { return scales.size() > 1; }
  // Of a tensor that is not quantized per channel.
  float scale() const { return scales.at(0); }
  int32_t zero_point() const { return zero_points.at(0); }

  bool operator==(const Quantization&) const = default;
};

}  // namespace forge
