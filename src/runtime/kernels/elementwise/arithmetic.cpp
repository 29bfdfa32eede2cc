#include "runtime/kernels/common/elementwise.h"
#include "runtime/microkernels/vector_math.h"

namespace forge::rt {
namespace {

template <typename T>
T squared_difference(T a, T b) {
  const T difference = subtract(a, b);
  if constexpr (kIsComplex<T>) {
    return multiply(difference, c64{difference.re, -difference.im});
  } else {
    return multiply(difference, difference);
  }
}

}  // namespace

FORGE_KERNEL(Add, (f32), tuned_binary<add<T>, tuned_add_rows>, kInPlace)
FORGE_KERNEL(Add, (f64, i32, i64, u64, c64), broadcast<add<T>>)

FORGE_KERNEL(Sub, (f32), tuned_binary<subtract<T>, tuned_subtract_rows>, kInPlace)
FORGE_KERNEL(Sub, (f64, i32, i64, u64, c64), broadcast<subtract<T>>)

FORGE_KERNEL(Mul, (f32), tuned_binary<multiply<T>, tuned_multiply_rows>, kInPlace)
FORGE_KERNEL(Mul, (f64, i32, i64, u64, c64), broadcast<multiply<T>>)

FORGE_KERNEL(RealDiv, (f32), tuned_binary<quotient<T>, tuned_divide_rows>, kInPlace)
FORGE_KERNEL(RealDiv, (f64, c64), broadcast<quotient<T>>)

FORGE_KERNEL(Maximum, (f32), tuned_binary<larger<T>, tuned_maximum_rows>, kInPlace)
FORGE_KERNEL(Maximum, (f64, i32, i64, u64), broadcast<larger<T>>)

FORGE_KERNEL(Minimum, (f32), tuned_binary<smaller<T>, tuned_minimum_rows>, kInPlace)
FORGE_KERNEL(Minimum, (f64, i32, i64, u64), broadcast<smaller<T>>)

FORGE_KERNEL(SquaredDifference, (f32),
             tuned_binary<squared_difference<T>, tuned_squared_difference_rows>, kInPlace)
FORGE_KERNEL(SquaredDifference, (f64, i32, i64, c64), broadcast<squared_difference<T>>)

}  // namespace forge::rt
