#include "runtime/kernels/elementwise.h"
#include "runtime/tuned/vector_math.h"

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

FORGE_KERNEL(Add, (f32), "TT>T", broadcast_shape, tuned_binary<add<T>, tuned_add_rows>,
             kFreeDims | kInPlace)
FORGE_KERNEL(Add, (f64, i32, i64, u64, c64), "TT>T", broadcast_shape, broadcast<add<T>>, kFreeDims)

FORGE_KERNEL(Sub, (f32), "TT>T", broadcast_shape, tuned_binary<subtract<T>, tuned_subtract_rows>,
             kFreeDims | kInPlace)
FORGE_KERNEL(Sub, (f64, i32, i64, u64, c64), "TT>T", broadcast_shape, broadcast<subtract<T>>,
             kFreeDims)

FORGE_KERNEL(Mul, (f32), "TT>T", broadcast_shape, tuned_binary<multiply<T>, tuned_multiply_rows>,
             kFreeDims | kInPlace)
FORGE_KERNEL(Mul, (f64, i32, i64, u64, c64), "TT>T", broadcast_shape, broadcast<multiply<T>>,
             kFreeDims)

FORGE_KERNEL(RealDiv, (f32), "TT>T", broadcast_shape, tuned_binary<quotient<T>, tuned_divide_rows>,
             kFreeDims | kInPlace)
FORGE_KERNEL(RealDiv, (f64, c64), "TT>T", broadcast_shape, broadcast<quotient<T>>, kFreeDims)

FORGE_KERNEL(Maximum, (f32), "TT>T", broadcast_shape, tuned_binary<larger<T>, tuned_maximum_rows>,
             kFreeDims | kInPlace)
FORGE_KERNEL(Maximum, (f64, i32, i64, u64), "TT>T", broadcast_shape, broadcast<larger<T>>,
             kFreeDims)

FORGE_KERNEL(Minimum, (f32), "TT>T", broadcast_shape, tuned_binary<smaller<T>, tuned_minimum_rows>,
             kFreeDims | kInPlace)
FORGE_KERNEL(Minimum, (f64, i32, i64, u64), "TT>T", broadcast_shape, broadcast<smaller<T>>,
             kFreeDims)

FORGE_KERNEL(SquaredDifference, (f32), "TT>T", broadcast_shape,
             tuned_binary<squared_difference<T>, tuned_squared_difference_rows>,
             kFreeDims | kInPlace)
FORGE_KERNEL(SquaredDifference, (f64, i32, i64, c64), "TT>T", broadcast_shape,
             broadcast<squared_difference<T>>, kFreeDims)

}  // namespace forge::rt
