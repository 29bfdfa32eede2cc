// Integer division and powers, which can fail, and remainders.

#include "runtime/kernels/common/elementwise.h"

namespace forge::rt {
namespace {

// Has the sign of a.
template <typename T>
T truncated_remainder(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return subtract(a, multiply(quotient(a, b), b));
  } else {
    return std::fmod(a, b);
  }
}

template <typename T>
bool opposes(T remainder, T divisor) {
  return std::is_signed_v<T> && remainder != 0 && (remainder > 0) != (divisor > 0);
}

// Has the sign of b.
template <typename T>
T floored_remainder(T a, T b) {
  const T remainder = truncated_remainder(a, b);
  return opposes(remainder, b) ? remainder + b : remainder;
}

template <typename T>
T floored_quotient(T a, T b) {
  return quotient(a, b) - (opposes(truncated_remainder(a, b), b) ? 1 : 0);
}

template <typename T, T (*Function)(T, T)>
Status divide(Context& c) {
  if constexpr (std::is_integral_v<T>) {
    const Tensor& divisors = c.input(1);
    for (Dim i = 0, count = divisors.count(); i < count; ++i) {
      if (divisors.as<T>()[i] == 0) return c.fail("integer division by zero");
    }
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

FORGE_KERNEL(TruncateDiv, (i32, i64, u64), divide<T, quotient<T>>)
FORGE_KERNEL(FloorDiv, (i32, i64, u64), divide<T, floored_quotient<T>>)
FORGE_KERNEL(TruncateMod, (f32, f64, i32, i64), divide<T, truncated_remainder<T>>)
FORGE_KERNEL(FloorMod, (f32, f64, i32, i64, u64), divide<T, floored_remainder<T>>)
FORGE_KERNEL(Pow, (i32, i64), integer_power<T>)

}  // namespace forge::rt
