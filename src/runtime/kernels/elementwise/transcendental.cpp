// The maths library's functions. Those that networks use as activations are in activations.cpp.

#include "runtime/kernels/elementwise/vectorised.h"
#include "runtime/microkernels/numeric/elementary.h"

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

template <typename T>
Status angles_of_points(Context& c) {
  if (c.uses_reference()) return broadcast<atan2_of<T>, kLibmCost>(c);
  return for_each_rows(
      c, 2, kVectorisedCost,
      routine_for<T, microkernel::atan2_float_rows, microkernel::atan2_double_rows>(c.cpu()));
}

Status powers_of_floats(Context& c) {
  if (c.uses_reference()) return broadcast<power<f32>, kLibmCost>(c);
  return for_each_rows(c, 2, kLibmCost, microkernel::pow_float_rows(c.cpu()));
}

}  // namespace

FORGE_KERNEL(Expm1, (f32, f64),
             vectorised<T, expm1_of<T>, microkernel::expm1_floats, microkernel::expm1_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Log, (f32, f64),
             vectorised<T, log_of<T>, microkernel::log_floats, microkernel::log_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Log1p, (f32, f64),
             vectorised<T, log1p_of<T>, microkernel::log1p_floats, microkernel::log1p_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Sin, (f32, f64),
             vectorised<T, sin_of<T>, microkernel::sin_floats, microkernel::sin_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Cos, (f32, f64),
             vectorised<T, cos_of<T>, microkernel::cos_floats, microkernel::cos_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Tan, (f32, f64),
             vectorised<T, tan_of<T>, microkernel::tan_floats, microkernel::tan_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Asin, (f32, f64),
             vectorised<T, asin_of<T>, microkernel::asin_floats, microkernel::asin_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Acos, (f32, f64),
             vectorised<T, acos_of<T>, microkernel::acos_floats, microkernel::acos_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Atan, (f32, f64),
             vectorised<T, atan_of<T>, microkernel::atan_floats, microkernel::atan_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Sinh, (f32, f64),
             vectorised<T, sinh_of<T>, microkernel::sinh_floats, microkernel::sinh_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Cosh, (f32, f64),
             vectorised<T, cosh_of<T>, microkernel::cosh_floats, microkernel::cosh_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Asinh, (f32, f64),
             vectorised<T, asinh_of<T>, microkernel::asinh_floats, microkernel::asinh_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Acosh, (f32, f64),
             vectorised<T, acosh_of<T>, microkernel::acosh_floats, microkernel::acosh_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Atanh, (f32, f64),
             vectorised<T, atanh_of<T>, microkernel::atanh_floats, microkernel::atanh_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Erfc, (f32, f64),
             vectorised<T, erfc_of<T>, microkernel::erfc_floats, microkernel::erfc_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Atan2, (f32, f64), angles_of_points<T>, kUsesLibm | kInPlace)
FORGE_KERNEL(Pow, (f32), powers_of_floats, kUsesLibm | kInPlace)
FORGE_KERNEL(Pow, (f64), broadcast<power<T>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(NextAfter, (f32, f64), broadcast<next_after<T>>)

}  // namespace forge::rt
