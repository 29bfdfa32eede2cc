#pragma once

#include <cstdint>

namespace forge::rt {

// TensorFlow's numbers for its generators.
constexpr int32_t kPhiloxAlgorithm = 1;
constexpr int32_t kAnyAlgorithm = 3;

// What drew from a generator, which says how far TensorFlow then moves its counter.
enum class RandomUse : int32_t { elements, multinomial, shuffle };

struct RandomAdvanceParams {
  RandomUse use;
};

}  // namespace forge::rt
