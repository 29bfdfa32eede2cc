#pragma once

#include <cstdint>

namespace forge::rt {

struct LeakyReluParams {
  float alpha;
};

struct ClearLowBitsParams {
  int32_t count;
};

}  // namespace forge::rt
