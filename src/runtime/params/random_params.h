#pragma once

#include "runtime/params/fields.h"

namespace forge::rt {

// TensorFlow's numbers for its generators.
constexpr int32_t kPhiloxAlgorithm = 1;
constexpr int32_t kAnyAlgorithm = 3;

// What drew from a generator, which says how far TensorFlow then moves its counter.
FORGE_ENUM(RandomUse, elements, multinomial, shuffle)

struct RandomAdvanceParams {
  RandomUse use;
  FORGE_FIELDS(use)
};

}  // namespace forge::rt
