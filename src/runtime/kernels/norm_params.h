#pragma once

#include <cstdint>

namespace forge::rt {

struct LocalResponseParams {
  int32_t radius;
  float bias;
  float alpha;
  float beta;
};

// LayerNorm(x, scale, offset) normalises over the last axes of x, whose shape the other two have.
struct LayerNormParams {
  float epsilon;
  int32_t centers;  // subtracts the mean; RMS norm does not
};

}  // namespace forge::rt
