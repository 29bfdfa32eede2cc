// Transcendental functions of complex64. They work in double, where the textbook formulas lose
// nothing that float32 would keep. Infinite arguments may give NaN where C99 gives an infinity.

#include "runtime/kernels/elementwise/vectorised.h"
#include "runtime/microkernels/numeric/complex_maps.h"

namespace forge::rt {
namespace {

// Not std::complex, whose products call into the compiler's own library.
struct Z {
  double re;
  double im = 0;
};

Z operator+(Z a, Z b) {
  return {a.re + b.re, a.im + b.im};
}

Z operator-(Z a) {
  return {-a.re, -a.im};
}

Z operator*(Z a, Z b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

Z operator/(Z a, Z b) {
  const double norm = b.re * b.re + b.im * b.im;
  return a * Z{b.re / norm, -b.im / norm};
}

// These keep the sign of a zero imaginary part, which picks the side of a branch cut.
Z plus(Z z, double real) {
  return {z.re + real, z.im};
}

Z times_i(Z z) {
  return {-z.im, z.re};
}

Z over_i(Z z) {
  return {z.im, -z.re};
}

Z z_exp(Z z) {
  const double size = std::exp(z.re);
  return {size * cosine(z.im), z.im == 0 ? z.im : size * std::sin(z.im)};
}

Z z_expm1(Z z) {
  const double half = std::sin(z.im / 2);
  return {std::expm1(z.re) * cosine(z.im) - 2 * half * half, z_exp(z).im};
}

Z z_log(Z z) {
  return {std::log(z.re * z.re + z.im * z.im) / 2, std::atan2(z.im, z.re)};
}

Z z_log1p(Z z) {
  return {std::log1p(z.re * (2 + z.re) + z.im * z.im) / 2, std::atan2(z.im, 1 + z.re)};
}

Z z_sqrt(Z z) {
  const double big = std::sqrt((std::fabs(z.re) + std::sqrt(z.re * z.re + z.im * z.im)) / 2);
  const double small = big == 0 ? 0 : std::fabs(z.im) / (2 * big);
  return {z.re >= 0 ? big : small, std::copysign(z.re >= 0 ? small : big, z.im)};
}

Z z_rsqrt(Z z) {
  return Z{1} / z_sqrt(z);
}

Z z_sinh(Z z) {
  return {std::sinh(z.re) * cosine(z.im), std::cosh(z.re) * std::sin(z.im)};
}

Z z_cosh(Z z) {
  return {std::cosh(z.re) * cosine(z.im), std::sinh(z.re) * std::sin(z.im)};
}

Z z_tanh(Z z) {
  z.re = maximum(minimum(z.re, 100.0), -100.0);  // further out, only overflow changes the result
  return z_sinh(z) / z_cosh(z);
}

Z z_sigmoid(Z z) {
  z.re = maximum(z.re, -200.0);
  return Z{1} / plus(z_exp(-z), 1);
}

Z z_sin(Z z) {
  return over_i(z_sinh(times_i(z)));
}

Z z_cos(Z z) {
  return z_cosh(times_i(z));
}

Z z_tan(Z z) {
  return over_i(z_tanh(times_i(z)));
}

// The inverse sine and cosines are in Kahan's forms, which do not cancel.
Z z_asin(Z z) {
  const Z a = z_sqrt(plus(-z, 1));
  const Z b = z_sqrt(plus(z, 1));
  return {std::atan2(z.re, (a * b).re), std::asinh(a.re * b.im - a.im * b.re)};
}

Z z_acos(Z z) {
  return {2 * std::atan2(z_sqrt(plus(-z, 1)).re, z_sqrt(plus(z, 1)).re), -z_asin(z).im};
}

Z z_acosh(Z z) {
  const Z angle = z_acos(z);
  return {std::fabs(angle.im), std::copysign(angle.re, z.im)};
}

Z z_asinh(Z z) {
  return over_i(z_asin(times_i(z)));
}

Z z_atanh(Z z) {
  const Z twice = z_log1p(z) + -z_log1p(-z);
  return {twice.re / 2, twice.im / 2};
}

Z z_atan(Z z) {
  return over_i(z_atanh(times_i(z)));
}

template <Z (*Function)(Z)>
c64 narrowed(c64 z) {
  const Z result = Function({z.re, z.im});
  return {static_cast<float>(result.re), static_cast<float>(result.im)};
}

template <Z (*Reference)(Z), auto Pick>
Status vectorised_complex(Context& c) {
  return vectorised<c64, narrowed<Reference>, nullptr, Pick>(c);
}

c64 z_pow(c64 base, c64 exponent) {
  if (base.re == 0 && base.im == 0 && exponent.re > 0) return {};
  const Z result = z_exp(Z{exponent.re, exponent.im} * z_log({base.re, base.im}));
  return {static_cast<float>(result.re), static_cast<float>(result.im)};
}

}  // namespace

FORGE_KERNEL(Exp, (c64), vectorised_complex<z_exp, microkernel::complex_exp>, kUsesLibm)
FORGE_KERNEL(Expm1, (c64), unary<narrowed<z_expm1>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Log, (c64), vectorised_complex<z_log, microkernel::complex_log>, kUsesLibm)
FORGE_KERNEL(Log1p, (c64), unary<narrowed<z_log1p>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Sqrt, (c64), vectorised_complex<z_sqrt, microkernel::complex_sqrt>)
FORGE_KERNEL(Rsqrt, (c64), unary<narrowed<z_rsqrt>, kLibmCost>)
FORGE_KERNEL(Sigmoid, (c64), unary<narrowed<z_sigmoid>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Sin, (c64), unary<narrowed<z_sin>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Cos, (c64), unary<narrowed<z_cos>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Tan, (c64), unary<narrowed<z_tan>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Sinh, (c64), unary<narrowed<z_sinh>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Cosh, (c64), unary<narrowed<z_cosh>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Tanh, (c64), unary<narrowed<z_tanh>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Asin, (c64), unary<narrowed<z_asin>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Acos, (c64), unary<narrowed<z_acos>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Atan, (c64), unary<narrowed<z_atan>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Asinh, (c64), unary<narrowed<z_asinh>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Acosh, (c64), unary<narrowed<z_acosh>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Atanh, (c64), unary<narrowed<z_atanh>, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Pow, (c64), broadcast<z_pow, kLibmCost>, kUsesLibm)

}  // namespace forge::rt
