#pragma once

#include "runtime/params/fields.h"

namespace forge::rt {

struct LocalResponseParams {
  int32_t radius;
  float bias;
  float alpha;
  float beta;
  FORGE_FIELDS(radius, bias, alpha, beta)
};

// LayerNorm(x, scale, offset) normalises over the last axes of x, whose shape the other two have.
struct LayerNormParams {
  float epsilon;
  int32_t centers;  // subtracts the mean; RMS norm does not
  FORGE_FIELDS(epsilon, centers)
};

}  // namespace forge::rt
