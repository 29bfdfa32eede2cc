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

FORGE_KERNEL(Add, (f32), binary_microkernel<add<T>, microkernel::add_rows>, kInPlace)
FORGE_KERNEL(Add, (f64, i32, i64, u64, c64), broadcast<add<T>>)

FORGE_KERNEL(Sub, (f32), binary_microkernel<subtract<T>, microkernel::subtract_rows>, kInPlace)
FORGE_KERNEL(Sub, (f64, i32, i64, u64, c64), broadcast<subtract<T>>)

FORGE_KERNEL(Mul, (f32), binary_microkernel<multiply<T>, microkernel::multiply_rows>, kInPlace)
FORGE_KERNEL(Mul, (f64, i32, i64, u64, c64), broadcast<multiply<T>>)

FORGE_KERNEL(RealDiv, (f32), binary_microkernel<quotient<T>, microkernel::divide_rows>, kInPlace)
FORGE_KERNEL(RealDiv, (f64, c64), broadcast<quotient<T>>)

FORGE_KERNEL(Maximum, (f32), binary_microkernel<maximum<T>, microkernel::maximum_rows>, kInPlace)
FORGE_KERNEL(Maximum, (f64, i32, i64, u64), broadcast<maximum<T>>)

FORGE_KERNEL(Minimum, (f32), binary_microkernel<minimum<T>, microkernel::minimum_rows>, kInPlace)
FORGE_KERNEL(Minimum, (f64, i32, i64, u64), broadcast<minimum<T>>)

FORGE_KERNEL(SquaredDifference, (f32),
             binary_microkernel<squared_difference<T>, microkernel::squared_difference_rows>,
             kInPlace)
FORGE_KERNEL(SquaredDifference, (f64, i32, i64, c64), broadcast<squared_difference<T>>)

}  // namespace forge::rt
