// The maths library's functions. Those that networks use as activations are in activations.cpp.

#include "runtime/kernels/common/elementwise.h"

namespace forge::rt {
namespace {

// A function of the standard library may not be a template's argument, so each gets a wrapper.
#define FORGE_WRAP_LIBM(name) \
  template <typename T>       \
  T name##_of(T x) {          \
    return std::name(x);      \
  }

FORGE_WRAP_LIBM(expm1)
FORGE_WRAP_LIBM(log)
FORGE_WRAP_LIBM(log1p)
FORGE_WRAP_LIBM(sin)
FORGE_WRAP_LIBM(cos)
FORGE_WRAP_LIBM(tan)
FORGE_WRAP_LIBM(asin)
FORGE_WRAP_LIBM(acos)
FORGE_WRAP_LIBM(atan)
FORGE_WRAP_LIBM(sinh)
FORGE_WRAP_LIBM(cosh)
FORGE_WRAP_LIBM(asinh)
FORGE_WRAP_LIBM(acosh)
FORGE_WRAP_LIBM(atanh)
FORGE_WRAP_LIBM(erfc)

template <typename T>
T atan2_of(T y, T x) {
  return std::atan2(y, x);
}

template <typename T>
T power(T base, T exponent) {
  return std::pow(base, exponent);
}

template <typename T>
T next_after(T from, T towards) {
  return std::nextafter(from, towards);
}

}  // namespace

FORGE_KERNEL(Expm1, (f32, f64), unary<expm1_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Log, (f32, f64), unary<log_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Log1p, (f32, f64), unary<log1p_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Sin, (f32, f64), unary<sin_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Cos, (f32, f64), unary<cos_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Tan, (f32, f64), unary<tan_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Asin, (f32, f64), unary<asin_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Acos, (f32, f64), unary<acos_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Atan, (f32, f64), unary<atan_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Sinh, (f32, f64), unary<sinh_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Cosh, (f32, f64), unary<cosh_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Asinh, (f32, f64), unary<asinh_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Acosh, (f32, f64), unary<acosh_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Atanh, (f32, f64), unary<atanh_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Erfc, (f32, f64), unary<erfc_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Atan2, (f32, f64), broadcast<atan2_of<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Pow, (f32, f64), broadcast<power<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(NextAfter, (f32, f64), broadcast<next_after<T>>)

}  // namespace forge::rt
