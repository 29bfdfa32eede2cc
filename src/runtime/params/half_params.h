#pragma once

#include "runtime/params/matmul_conv_params.h"

namespace forge::rt {

// HalfAffine(x, scale, offset) is activation(clamp(x * scale + offset)). The scale and the offset
// each have the shape of x, or one row of its last axis for each image, or one row for all.
struct HalfAffineParams {
  Clamp clamp;
  Activation activation;
  FORGE_FIELDS(clamp, activation)
};

}  // namespace forge::rt
