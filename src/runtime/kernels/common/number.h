#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "runtime/dtype.h"
#include "runtime/shape.h"

// Arithmetic on one element of any type that kernels compute in. Integers wrap.
namespace forge::rt {

template <typename T>
constexpr bool kIsComplex = std::is_same_v<T, c64>;

// The type in which T's overflow is defined.
template <typename T, bool = std::is_integral_v<T>>
struct Wrapping {
  using Type = T;
};
template <typename T>
struct Wrapping<T, true> {
  using Type = std::common_type_t<std::make_unsigned_t<T>, unsigned>;
};
template <typename T>
using wrapping_t = typename Wrapping<T>::Type;

template <typename T>
T number(Dim value) {
  if constexpr (kIsComplex<T>) {
    return {static_cast<float>(value), 0};
  } else {
    return static_cast<T>(value);
  }
}

template <typename T>
T add(T a, T b) {
  return static_cast<T>(static_cast<wrapping_t<T>>(a) + static_cast<wrapping_t<T>>(b));
}
template <>
inline c64 add(c64 a, c64 b) {
  return {a.re + b.re, a.im + b.im};
}

template <typename T>
T subtract(T a, T b) {
  return static_cast<T>(static_cast<wrapping_t<T>>(a) - static_cast<wrapping_t<T>>(b));
}
template <>
inline c64 subtract(c64 a, c64 b) {
  return {a.re - b.re, a.im - b.im};
}

template <typename T>
T negate(T x) {
  if constexpr (kIsComplex<T>) {
    return {-x.re, -x.im};
  } else if constexpr (std::is_integral_v<T>) {
    return subtract<T>(0, x);
  } else {
    return -x;
  }
}

template <typename T>
T multiply(T a, T b) {
  return static_cast<T>(static_cast<wrapping_t<T>>(a) * static_cast<wrapping_t<T>>(b));
}
template <>
inline c64 multiply(c64 a, c64 b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Integers round towards zero, and their divisor must not be zero.
template <typename T>
T quotient(T a, T b) {
  if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
    if (b == -1) return negate(a);
  }
  return a / b;
}
// In double, where no square of a float overflows.
template <>
inline c64 quotient(c64 a, c64 b) {
  const double re = b.re;
  const double im = b.im;
  const double norm = re * re + im * im;
  return {static_cast<float>((a.re * re + a.im * im) / norm),
          static_cast<float>((a.im * re - a.re * im) / norm)};
}

template <typename T>
bool is_nan([[maybe_unused]] T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(x);
  } else {
    return false;
  }
}

// NaN if either is.
template <typename T>
T maximum(T a, T b) {
  return a > b || is_nan(a) ? a : b;
}
template <typename T>
T minimum(T a, T b) {
  return a < b || is_nan(a) ? a : b;
}

template <typename T>
T logistic(T x) {
  return 1 / (1 + std::exp(-x));
}

// For use beside std::sin of the same angle. The copy keeps compilers from merging the two into a
// call of sincos, which Windows's C library lacks.
template <typename T>
T cosine(T angle) {
  const volatile T copy = angle;
  return std::cos(copy);
}

// No value is below min_value() or above max_value().
template <typename T>
constexpr T min_value() {
  using Limits = std::numeric_limits<T>;
  if constexpr (Limits::has_infinity) return -Limits::infinity();
  return Limits::lowest();
}
template <typename T>
constexpr T max_value() {
  using Limits = std::numeric_limits<T>;
  return Limits::has_infinity ? Limits::infinity() : Limits::max();
}

// Rounds towards zero. C++ leaves a value that does not fit undefined; this gives on every
// processor what x86 gives: the lowest int32 or int64, wrapped to the narrower types.
template <typename Integer, typename Float>
Integer truncate_to(Float x) {
  constexpr bool kFitsInt32 = sizeof(Integer) < 4 || std::is_same_v<Integer, i32>;
  using Wide = std::conditional_t<kFitsInt32, i32, i64>;
  constexpr Float kLimit = -static_cast<Float>(min_value<Wide>());
  if constexpr (std::is_same_v<Integer, u64>) {
    if (x >= kLimit && x < 2 * kLimit) return static_cast<u64>(x);
  }
  return static_cast<Integer>(static_cast<Wide>(std::fabs(x) < kLimit ? x : -kLimit));
}

}  // namespace forge::rt
