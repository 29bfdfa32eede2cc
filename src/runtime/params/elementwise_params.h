#pragma once

#include "runtime/params/fields.h"

namespace forge::rt {

struct LeakyReluParams {
  float alpha;
  FORGE_FIELDS(alpha)
};

struct ClearLowBitsParams {
  int32_t count;
  FORGE_FIELDS(count)
};

}  // namespace forge::rt
