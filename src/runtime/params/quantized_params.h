#pragma once

#include "runtime/params/fields.h"

namespace forge::rt {

// In place of an axis: one range serves the whole tensor.
constexpr int32_t kWholeTensor = -1;

struct QuantizeParams {
  FORGE_MEMBER_ENUM(Mode, min_combined, min_first, scaled)

  Mode mode;
  int32_t axis;
  int32_t narrow_range;
  int32_t half_to_even;
  float minimum_range;  // as a share of the larger bound
  FORGE_FIELDS(mode, axis, narrow_range, half_to_even, minimum_range)
};

struct FakeQuantParams {
  int32_t quant_min;
  int32_t quant_max;
  int32_t divides;  // TensorFlow's ops differ in dividing by a step or multiplying by its inverse
  FORGE_FIELDS(quant_min, quant_max, divides)
};

struct QuantizeAndDequantizeParams {
  int32_t axis;
  int32_t is_signed;
  int32_t narrow_range;
  int32_t half_up;
  int32_t range_given;
  FORGE_FIELDS(axis, is_signed, narrow_range, half_up, range_given)
};

}  // namespace forge::rt
