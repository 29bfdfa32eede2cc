// Functions of one real number whose results are the same on every platform.

#include "runtime/kernels/elementwise.h"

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
  return std::fabs(x) == top<T>();
}

template <typename T>
bool is_finite(T x) {
  return std::fabs(x) < top<T>();
}

}  // namespace

FORGE_KERNEL(Abs, (f32, f64, i32, i64), "T>T", same_shape, unary<absolute<T>>, kFreeDims)
FORGE_KERNEL(Neg, (f32, f64, i32, i64, c64), "T>T", same_shape, unary<negate<T>>, kFreeDims)
FORGE_KERNEL(Sign, (f32, f64, i32, i64), "T>T", same_shape, unary<sign<T>>, kFreeDims)
FORGE_KERNEL(Sqrt, (f32, f64), "T>T", same_shape, unary<root<T>>, kFreeDims)
FORGE_KERNEL(Rsqrt, (f32, f64), "T>T", same_shape, unary<inverse_root<T>>, kFreeDims)
FORGE_KERNEL(Floor, (f32, f64), "T>T", same_shape, unary<round_down<T>>, kFreeDims)
FORGE_KERNEL(Ceil, (f32, f64), "T>T", same_shape, unary<round_up<T>>, kFreeDims)
FORGE_KERNEL(Trunc, (f32, f64), "T>T", same_shape, unary<round_to_zero<T>>, kFreeDims)
FORGE_KERNEL(Rint, (f32, f64), "T>T", same_shape, unary<round_to_even<T>>, kFreeDims)
FORGE_KERNEL(IsNan, (f32, f64), "T>b", same_shape, unary<is_nan<T>>, kFreeDims)
FORGE_KERNEL(IsInf, (f32, f64), "T>b", same_shape, unary<is_infinite<T>>, kFreeDims)
FORGE_KERNEL(IsFinite, (f32, f64), "T>b", same_shape, unary<is_finite<T>>, kFreeDims)

}  // namespace forge::rt
