#pragma once

#include <algorithm>
#include <cmath>

#include "runtime/half.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/random/philox.h"

// What the samplers share.
namespace forge::rt {

// TensorFlow sets this many words aside for each element, as some samplers reject draws.
constexpr uint64_t kReservedPerElement = 256;

// From inputs 1 to 3.
Status read_generator(Context& c, Philox& generator);

// In [0, 1), with as many random bits as the type's fraction has.
template <typename T, typename Generator>
T uniform(Generator& generator) {
  const auto fraction = [&](int bits) {
    return static_cast<float>(generator.next() & ((1U << bits) - 1)) /
           static_cast<float>(1 << bits);
  };
  if constexpr (std::is_same_v<T, f16>) {
    return to_f16(fraction(10));
  } else if constexpr (std::is_same_v<T, bf16>) {
    return to_bf16(fraction(7));
  } else if constexpr (std::is_same_v<T, f32>) {
    return fraction(23);
  } else {
    const double high = fraction(20);
    return high + generator.next() * 0x1p-52;
  }
}

// Two independent normal numbers, by the Box-Muller transform.
template <typename T>
void normal_pair(Philox& generator, T* pair) {
  const T radius = std::sqrt(-2 * std::log(std::max(uniform<T>(generator), static_cast<T>(1e-7))));
  const auto angle = static_cast<T>(6.283185307179586 * uniform<T>(generator));
  pair[0] = radius * std::sin(angle);
  pair[1] = radius * cosine(angle);
}

}  // namespace forge::rt
