// Functions of one real number whose results are the same on every platform.

#include "runtime/kernels/common/elementwise.h"

namespace forge::rt {
namespace {

template <typename T>
T absolute(T x) {
  if constexpr (std::is_integral_v<T>) {
    return x < 0 ? negate(x) : x;
  } else {
    return std::fabs(x);
  }
}

template <typename T>
T sign(T x) {
  return is_nan(x) ? x : static_cast<T>((x > 0) - (x < 0));
}

template <typename T>
T root(T x) {
  return std::sqrt(x);
}

template <typename T>
T inverse_root(T x) {
  return 1 / std::sqrt(x);
}

template <typename T>
T round_down(T x) {
  return std::floor(x);
}

template <typename T>
T round_up(T x) {
  return std::ceil(x);
}

template <typename T>
T round_to_zero(T x) {
  return std::trunc(x);
}

template <typename T>
T round_to_even(T x) {
  return std::rint(x);
}

template <typename T>
bool is_infinite(T x) {
  return std::fabs(x) == max_value<T>();
}

template <typename T>
bool is_finite(T x) {
  return std::fabs(x) < max_value<T>();
}

}  // namespace

FORGE_KERNEL(Abs, (f32, f64, i32, i64), unary<absolute<T>>)
FORGE_KERNEL(Neg, (f32, f64, i32, i64, c64), unary<negate<T>>)
FORGE_KERNEL(Sign, (f32, f64, i32, i64), unary<sign<T>>)
FORGE_KERNEL(Sqrt, (f32, f64), unary<root<T>>)
FORGE_KERNEL(Rsqrt, (f32, f64), unary<inverse_root<T>>)
FORGE_KERNEL(Floor, (f32, f64), unary<round_down<T>>)
FORGE_KERNEL(Ceil, (f32, f64), unary<round_up<T>>)
FORGE_KERNEL(Trunc, (f32, f64), unary<round_to_zero<T>>)
FORGE_KERNEL(Rint, (f32, f64), unary<round_to_even<T>>)
FORGE_KERNEL(IsNan, (f32, f64), unary<is_nan<T>>)
FORGE_KERNEL(IsInf, (f32, f64), unary<is_infinite<T>>)
FORGE_KERNEL(IsFinite, (f32, f64), unary<is_finite<T>>)

}  // namespace forge::rt
