// Integer division and powers, which can fail, and remainders.

#include "runtime/kernels/common/elementwise.h"

namespace forge::rt {
namespace {

// Vectors divide only floats, and a float64's quotient of two int32s has the right integer part.
template <typename T>
T truncated_quotient(T a, T b) {
  if constexpr (std::is_same_v<T, i32>) {
    const auto whole = static_cast<i32>(static_cast<double>(a) / (b == -1 ? 1 : b));
    return b == -1 ? negate(whole) : whole;
  } else {
    return quotient(a, b);
  }
}

// Has the sign of a.
template <typename T>
T truncated_remainder(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return subtract(a, multiply(truncated_quotient(a, b), b));
  } else {
    return std::fmod(a, b);
  }
}

template <typename T>
bool opposes(T remainder, T divisor) {
  if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
    return (remainder != 0 ? remainder ^ divisor : 0) < 0;
  } else {
    return std::is_signed_v<T> && remainder != 0 && (remainder > 0) != (divisor > 0);
  }
}

// Has the sign of b.
template <typename T>
T floored_remainder(T a, T b) {
  const T remainder = truncated_remainder(a, b);
  return opposes(remainder, b) ? add(remainder, b) : remainder;
}

template <typename T>
T floored_quotient(T a, T b) {
  const T whole = truncated_quotient(a, b);
  return subtract<T>(whole, opposes(subtract(a, multiply(whole, b)), b) ? 1 : 0);
}

template <typename T, T (*Function)(T, T)>
Status divide(Context& c) {
  if constexpr (std::is_integral_v<T>) {
    const Tensor& divisors = c.input(1);
    T zeros = 0;
    for (Dim i = 0, count = divisors.count(); i < count; ++i) zeros |= divisors.as<T>()[i] == 0;
    if (zeros != 0) return c.fail("integer division by zero");
  }
  return broadcast<Function, 4 * kSimpleCost>(c);
}

template <typename T>
T power_by_squaring(T base, T exponent) {
  T result = 1;
  for (; exponent > 0; exponent /= 2, base = multiply(base, base)) {
    if (exponent % 2 != 0) result = multiply(result, base);
  }
  return result;
}

template <typename T>
Status integer_power(Context& c) {
  const Tensor& exponents = c.input(1);
  for (Dim i = 0, count = exponents.count(); i < count; ++i) {
    const T exponent = exponents.as<T>()[i];
    if (exponent < 0) return c.fail("an integer cannot be raised to the power {}", {exponent});
  }
  return broadcast<power_by_squaring<T>, 4 * kSimpleCost>(c);
}

}  // namespace

FORGE_KERNEL(TruncateDiv, (i32, i64, u64), divide<T, truncated_quotient<T>>)
FORGE_KERNEL(FloorDiv, (i32, i64, u64), divide<T, floored_quotient<T>>)
FORGE_KERNEL(TruncateMod, (f32, f64, i32, i64), divide<T, truncated_remainder<T>>)
FORGE_KERNEL(FloorMod, (f32, f64, i32, i64, u64), divide<T, floored_remainder<T>>)
FORGE_KERNEL(Pow, (i32, i64), integer_power<T>)

}  // namespace forge::rt
