#pragma once

#include <cstdint>

namespace forge::rt {

// In place of an axis: one range serves the whole tensor.
constexpr int32_t kWholeTensor = -1;

struct QuantizeParams {
  enum class Mode : int32_t { min_combined, min_first, scaled };

  Mode mode;
  int32_t axis;
  int32_t narrow_range;
  int32_t half_to_even;
  float minimum_range;  // as a share of the larger bound
};

struct FakeQuantParams {
  int32_t lowest;
  int32_t highest;
  int32_t divides;  // TensorFlow's ops differ in dividing by a step or multiplying by its inverse
};

struct QuantizeAndDequantizeParams {
  int32_t axis;
  int32_t is_signed;
  int32_t narrow_range;
  int32_t half_up;
  int32_t range_given;
};

}  // namespace forge::rt
