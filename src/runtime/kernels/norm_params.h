#pragma once

#include <cstdint>

namespace forge::rt {

struct LocalResponseParams {
  int32_t radius;
  float bias;
  float alpha;
  float beta;
};

}  // namespace forge::rt
