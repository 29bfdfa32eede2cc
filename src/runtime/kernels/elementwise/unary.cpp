// Functions of one real number whose results are the same on every platform.

#include "runtime/kernels/elementwise/vectorised.h"
#include "runtime/microkernels/numeric/roundings.h"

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
  return (x > 0) - (x < 0);
}

template <typename T, auto PickFloats, auto PickDoubles>
Status map_exactly(Context& c) {
  return map_with(c, kSimpleCost, routine_for<T, PickFloats, PickDoubles>(c.cpu()));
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
FORGE_KERNEL(Sign, (f32, f64), map_exactly<T, microkernel::sign_floats, microkernel::sign_doubles>)
FORGE_KERNEL(Sign, (i32, i64), unary<sign<T>>)
FORGE_KERNEL(Sqrt, (f32, f64), map_exactly<T, microkernel::sqrt_floats, microkernel::sqrt_doubles>)
FORGE_KERNEL(Rsqrt, (f32, f64),
             map_exactly<T, microkernel::rsqrt_floats, microkernel::rsqrt_doubles>)
FORGE_KERNEL(Floor, (f32, f64),
             map_exactly<T, microkernel::floor_floats, microkernel::floor_doubles>)
FORGE_KERNEL(Ceil, (f32, f64), map_exactly<T, microkernel::ceil_floats, microkernel::ceil_doubles>)
FORGE_KERNEL(Trunc, (f32, f64),
             map_exactly<T, microkernel::trunc_floats, microkernel::trunc_doubles>)
FORGE_KERNEL(Rint, (f32, f64), map_exactly<T, microkernel::rint_floats, microkernel::rint_doubles>)
FORGE_KERNEL(IsNan, (f32, f64), unary<is_nan<T>>)
FORGE_KERNEL(IsInf, (f32, f64), unary<is_infinite<T>>)
FORGE_KERNEL(IsFinite, (f32, f64), unary<is_finite<T>>)

}  // namespace forge::rt
