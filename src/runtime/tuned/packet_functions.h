#pragma once

#include "runtime/tuned/simd.h"

// Transcendental functions of a packet, each good to a few units in the last place, for small
// arguments too. NaN gives NaN.
namespace forge::rt::FORGE_ISA {

using Eigen::internal::pabs;
using Eigen::internal::pcmp_lt;
using Eigen::internal::pnegate;
using Eigen::internal::pselect;

// The coefficients start with that of the highest power.
template <typename... Rest>
FORGE_INLINE Packet polynomial(Packet x, float first, Rest... rest) {
  Packet sum = splat(first);
  ((sum = pmadd(sum, x, splat(rest))), ...);
  return sum;
}

FORGE_INLINE Packet exponential(Packet x) {
#if defined(EIGEN_VECTORIZE)
  // Eigen's pexp() for AVX-512 never overflows to infinity.
  return Eigen::internal::pexp_float(x);
#else
  return Eigen::internal::pexp(x);
#endif
}

FORGE_INLINE Packet sigmoid(Packet x) {
  return divide(splat(1), padd(splat(1), exponential(pnegate(x))));
}

// Near zero, where the closed form cancels, this and error_function() use their Taylor series.
FORGE_INLINE Packet hyperbolic_tangent(Packet x) {
  const Packet series = polynomial(pmul(x, x), 62.F / 2835, -17.F / 315, 2.F / 15, -1.F / 3, 1.F);
  const Packet closed = psub(splat(1), divide(splat(2), padd(exponential(padd(x, x)), splat(1))));
  return pselect(pcmp_lt(pabs(x), splat(0.3F)), pmul(x, series), closed);
}

// The tail is formula 7.1.26 of Abramowitz and Stegun.
FORGE_INLINE Packet error_function(Packet x) {
  constexpr float kSlope = 1.1283791671F;  // 2 / sqrt(pi)
  const Packet square = pmul(x, x);
  const Packet series = polynomial(square, -kSlope / 1320, kSlope / 216, -kSlope / 42, kSlope / 10,
                                   -kSlope / 3, kSlope);
  const Packet t = divide(splat(1), pmadd(pabs(x), splat(0.3275911F), splat(1)));
  const Packet tail =
      polynomial(t, 1.061405429F, -1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F, 0.F);
  const Packet size = psub(splat(1), pmul(tail, exponential(pnegate(square))));
  return pselect(pcmp_lt(square, splat(0.3F)), pmul(x, series),
                 pselect(pcmp_lt(x, splat(0)), pnegate(size), size));
}

// max(x, 0) + log(1 + e) for e = exp(-|x|), where log(1 + e) = 2 atanh(s) for s = e / (2 + e).
FORGE_INLINE Packet soft_plus(Packet x) {
  const Packet e = exponential(pnegate(pabs(x)));
  const Packet s = divide(e, padd(e, splat(2)));
  const Packet series =
      polynomial(pmul(s, s), 2.F / 13, 2.F / 11, 2.F / 9, 2.F / 7, 2.F / 5, 2.F / 3, 2.F);
  return pmadd(s, series, pselect(pcmp_lt(x, splat(0)), splat(0), x));
}

}  // namespace forge::rt::FORGE_ISA
