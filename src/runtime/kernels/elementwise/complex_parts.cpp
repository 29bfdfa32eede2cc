// Puts complex numbers together and takes them apart.

#include "runtime/kernels/elementwise/vectorised.h"
#include "runtime/microkernels/numeric/complex_maps.h"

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

template <auto Pick>
Status map_complex(Context& c) {
  return map_with(c, kVectorisedCost, Pick(c.cpu()));
}

}  // namespace

FORGE_KERNEL(Complex, (f32), broadcast<from_parts>)
FORGE_KERNEL(Imag, (c64), unary<imaginary_part>)
FORGE_KERNEL(Conj, (c64), unary<conjugate>)
FORGE_KERNEL(ComplexAbs, (c64), map_complex<microkernel::complex_abs>)
FORGE_KERNEL(Angle, (c64), map_complex<microkernel::complex_angle>, kUsesLibm)
FORGE_KERNEL(Sign, (c64), map_complex<microkernel::complex_sign>)

}  // namespace forge::rt
