// Puts complex numbers together and takes them apart.

#include "runtime/kernels/common/elementwise.h"

namespace forge::rt {
namespace {

c64 from_parts(float re, float im) {
  return {re, im};
}

float imaginary_part(c64 z) {
  return z.im;
}

c64 conjugate(c64 z) {
  return {z.re, -z.im};
}

// The squares are exact in double, so unlike hypot() this is the same on every platform.
float magnitude(c64 z) {
  if (std::isinf(z.re) || std::isinf(z.im)) return max_value<float>();
  return static_cast<float>(std::sqrt(double{z.re} * z.re + double{z.im} * z.im));
}

float angle(c64 z) {
  return std::atan2(z.im, z.re);
}

c64 direction(c64 z) {
  const float length = magnitude(z);
  return length == 0 ? c64{} : c64{z.re / length, z.im / length};
}

}  // namespace

FORGE_KERNEL(Complex, (f32), broadcast<from_parts>)
FORGE_KERNEL(Imag, (c64), unary<imaginary_part>)
FORGE_KERNEL(Conj, (c64), unary<conjugate>)
FORGE_KERNEL(ComplexAbs, (c64), unary<magnitude>)
FORGE_KERNEL(Angle, (c64), unary<angle, kLibmCost>, kUsesLibm)
FORGE_KERNEL(Sign, (c64), unary<direction>)

}  // namespace forge::rt
